"""Pairs of notes, written and labelled by a language model.

The rules were tuned on TUNING. HELD_OUT was written after them, by the same model, and not tuned on.
A line is the older note, then the newer, each as `name: body` or as a body alone, which `jot` names.
"+" marks a repeat or an update.
"""

TUNING = """
+ The rent is 900 euros a month. | The rent is 950 euros a month.
+ Standup: The daily standup is at 9:30. | Meeting time: The daily standup is at 10:00.
+ Maria drinks coffee. | Maria does not drink coffee.
+ I eat meat. | I don't eat meat anymore.
+ Alice lives in Lisbon. | Alice lives in Porto.
+ Alice works at Acme. | Alice now works at Globex.
+ The user prefers tabs. | The user prefers spaces.
+ We deploy on Tuesdays. | We deploy on Thursdays.
+ Database: The staging database runs on port 5432. | DB port: The staging database runs on port 5433.
+ Key: The spare key is under the blue pot. | Spare: The spare key is under the blue pot!
+ The dentist appointment is on 3 March. | The dentist appointment moved to 10 March.
+ The API rate limit is 100 requests per minute. | The API rate limit is 500 requests per minute.
+ Die Miete beträgt 900 Euro im Monat. | Die Miete beträgt 950 Euro im Monat.
+ 房租是每月900元。 | 房租是每月950元。
+ Office: Lisbon | Office in Porto: Porto
+ The project uses Postgres. | The project uses SQLite.
+ Tom is the team lead. | Tom is no longer the team lead.
+ The boat is moored at pier 4. | The boat is moored at pier 7 for the winter.
+ My favourite colour is green. | My favourite colour is blue.
+ Budget: Budget is 5000. | Budget 2: Budget is 6000.
+ Ferry: Leaves at 9 from the north quay. | Ferry times: Leaves at 10 from the north quay.
+ The cache is enabled in production. | The cache is disabled in production.
- Dune: Loved it. | Dune Messiah: Sequel.
- Dune: Loved it. | Emma: Loved it.
- 2026-12-29: Dentist at 10. | 2026-12-29 Dentist: Dentist at 10.
- Alice is allergic to peanuts. | Bob is allergic to peanuts.
- Alice is allergic to peanuts. | Alice is allergic to shellfish.
- Alice: Born in 1980 in Leeds. | Bob: Born in 1985 in Leeds.
- The user likes jazz. | The user likes hiking.
- Room 12 has a projector. | Room 14 has a projector.
- The staging database runs on port 5432. | The production database runs on port 5433.
- Ran 5 km along the river. | Ran 7 km along the river.
- Meeting 2026-03-01: We talked about the budget. | Meeting 2026-03-08: We talked about the budget.
- Invoice 12: The total is 300 euros. | Invoice 13: The total is 450 euros.
- Buy milk. | Buy eggs.
- Maria eats meat. | Maria does not eat fish.
- The shed key hangs on a nail. | The spare key is under the blue pot.
- Python: A programming language. | Python packaging: Use uv for installs.
- Fixed the login bug in the web app. | Fixed the logout bug in the web app.
- Alice lives in Lisbon. | Alice works in Lisbon.
- Alice phone: The number is 555 0101. | Bob phone: The number is 555 0188.
- The car is red. | The car is insured.
+ The gym opens at 6 on weekdays. | The gym opens at 7 on weekdays.
+ Timeout: The request timeout is 30 seconds. | Request limits: The request timeout is 60 seconds.
+ Sam has a car. | Sam doesn't have a car.
+ The library is open on Sundays. | The library is not open on Sundays.
+ Priya reports to Omar. | Priya now reports to Lena.
+ Our office is in Berlin. | Our office is in Hamburg.
+ I take 20 mg of the tablets each morning. | I take 40 mg of the tablets each morning.
+ The release is planned for June. | The release is planned for September.
+ Wifi: The guest network is called Harbour. | Guest wifi: The guest network is called Lighthouse.
+ Backups run every night at 2. | Backups run every night at 4.
+ Bins go out on Monday evening. | Bins go out on Wednesday evening.
+ The team has 6 engineers. | The team has 8 engineers.
+ We use Jenkins for builds. | We no longer use Jenkins for builds.
+ Le loyer est de 700 euros par mois. | Le loyer est de 760 euros par mois.
+ Insurance: The boat insurance renews on 1 April. | Renewal: The boat insurance renews on 1 April.
+ The service needs Python 3.11. | The service needs Python 3.12.
+ Nadia's manager is Chris. | Nadia's manager is Dana.
+ The cat gets fed twice a day. | The cat gets fed three times a day.
+ The user wants short answers. | The user now wants detailed answers.
+ Jon is vegetarian. | Jon is not vegetarian.
+ The contract ends in 2027. | The contract was extended and ends in 2029.
+ Parking costs 3 pounds an hour. | Parking now costs 4 pounds an hour.
+ The default branch is master. | The default branch is main.
+ Lea lives in Oslo. | Lea moved to Bergen.
+ The thermostat is set to 19 degrees at night. | The thermostat is set to 17 degrees at night.
- Alien: Scary. | Alien Resurrection: Weak.
- Heat: A great film, watch it again. | Ronin: A great film, watch it again.
- Omar's birthday is on 4 May. | Lena's birthday is on 9 May.
- The front door needs paint. | The back door needs paint.
- Sam speaks French. | Sam speaks German.
- Paid 40 euros for fuel. | Paid 55 euros for fuel.
- Week 11: Steady progress on the hull. | Week 12: Steady progress on the hull.
- Flight 204 leaves at noon. | Flight 318 leaves at noon.
- Call the plumber. | Call the bank.
- The web server logs to syslog. | The mail server logs to syslog.
- Tomatoes: Water twice a week. | Ferns: Water twice a week.
- Jon plays chess. | Jon plays tennis.
- Visited the museum with Ana. | Visited the harbour with Ana.
- Rome: Capital of Italy. | Rome trip: Book the hotel.
- The garden faces south. | The garden needs weeding.
- Priya likes tea. | Priya does not like coffee.
- Sprint 4: The goal is faster search. | Sprint 5: The goal is faster sync.
- The kitchen tap leaks. | The bathroom tap leaks.
- Lena has a dog. | Lena has a piano.
- Unit tests take 2 minutes. | Browser tests take 9 minutes.
- I met Chris at the conference. | I met Dana at the conference.
- Chapter 1: Draft is done. | Chapter 2: Draft is done.
- The invoice goes to accounts. | The contract goes to legal.
- Ana owns a kayak. | Ana owns a tent.
- Oak: Hard wood, good for frames. | Ash: Hard wood, good for oars.
+ Die Praxis öffnet um 8 Uhr. | Die Praxis öffnet um 9 Uhr.
+ Jonas wohnt in Bremen. | Jonas wohnt jetzt in Kiel.
+ Katrin trinkt Kaffee. | Katrin trinkt keinen Kaffee mehr.
+ Das Treffen ist am Montag. | Das Treffen ist am Freitag.
+ Claire habite à Lyon. | Claire habite à Nantes.
+ Paul mange de la viande. | Paul ne mange plus de viande.
+ La réunion est à 14 heures. | La réunion est à 16 heures.
+ Lucía trabaja en Madrid. | Lucía ahora trabaja en Sevilla.
+ El servidor usa el puerto 8080. | El servidor usa el puerto 9090.
+ Pedro tiene coche. | Pedro ya no tiene coche.
+ A Inês mora no Porto. | A Inês mora no Funchal.
+ L'affitto è di 600 euro al mese. | L'affitto è di 650 euro al mese.
+ Аренда стоит 40000 рублей в месяц. | Аренда стоит 45000 рублей в месяц.
+ Олег работает в банке. | Олег больше не работает в банке.
+ 小王住在北京。 | 小王住在上海。
+ 小李喝咖啡。 | 小李不喝咖啡。
+ 家賃は月8万円です。 | 家賃は月9万円です。
+ 会議は月曜日です。 | 会議は水曜日です。
+ De huur is 800 euro per maand. | De huur is 850 euro per maand.
+ Czynsz wynosi 2000 złotych miesięcznie. | Czynsz wynosi 2300 złotych miesięcznie.
+ 월세는 한 달에 50만 원입니다. | 월세는 한 달에 55만 원입니다.
+ Tests run with pytest, and CI allows 10 minutes. | Tests run with pytest, and CI allows 15 minutes.
+ Logs are kept in S3. | Logs are kept in Glacier.
+ The user's editor is Vim. | The user's editor is Helix.
+ Use pnpm in this repository. | Do not use pnpm in this repository.
+ Deadline: The report is due on 2026-04-01. | Report deadline: The report is due on 2026-04-15.
+ The app is written in Java. | The app is written in Kotlin.
+ Ben's phone number is 555 0134. | Ben's phone number is 555 0199.
+ Dark mode is preferred by the user. | The user prefers dark mode.
+ Maximum upload size 20 MB | Maximum upload size 50 MB
- Zimmer 3 hat einen Beamer. | Zimmer 5 hat einen Beamer.
- Jonas spricht Dänisch. | Jonas spricht Polnisch.
- Gestern 5 km gelaufen. | Gestern 8 km gelaufen.
- Anna wohnt in Bremen. | Jonas wohnt in Bremen.
- Claire aime le jazz. | Claire aime le ski.
- Le train 12 part à midi. | Le train 40 part à midi.
- Acheter du pain. | Acheter du lait.
- Lucía habla francés. | Lucía habla ruso.
- El coche es rojo. | El coche es viejo.
- Олег любит чай. | Олег любит футбол.
- Олег живёт в Казани. | Ирина живёт в Казани.
- 小王喜欢游泳。 | 小王喜欢音乐。
- 小王住在北京。 | 小张住在北京。
- 今天跑了5公里。 | 今天跑了8公里。
- 田中さんは寿司が好きです。 | 田中さんは映画が好きです。
- Kamer 2 heeft een groot raam. | Kamer 6 heeft een groot raam.
- Marek lubi herbatę. | Marek lubi góry.
- The build failed on Monday. | The build failed on Thursday.
- Error 404 means the page is missing. | Error 410 means the page is missing.
- Use ruff for linting. | Use mypy for types.
- The parser is slow on large files. | The parser is slow on Windows.
- Ben is in the choir. | Ben is in the chess club.
- Never commit secrets. | Never commit lock files.
- The rent is 900 euros a month. | The deposit is 900 euros.
- C++ is used for the engine. | C# is used for the engine tools.
- Alice gave Bob the key. | Bob gave Alice the key.
- Ticket 101 is closed. | Ticket 102 is closed.
- 2026-03-02 Standup: No blockers. | 2026-03-03 Standup: No blockers.
+ The school bus comes at 7:40. | The school bus comes at 7:55.
+ Mortgage: Our mortgage rate is 3.9 percent. | Bank: Our mortgage rate is 4.4 percent.
+ Farah is the on-call engineer this quarter. | Farah is not the on-call engineer this quarter.
+ The user drives a Skoda. | The user drives a Volvo.
+ Sessions expire after 30 minutes. | Sessions expire after 2 hours.
+ The wedding is on 12 June in York. | The wedding is on 19 June in York.
+ I work from home on Fridays. | I no longer work from home on Fridays.
+ The frontend is built with Webpack. | The frontend is now built with Vite.
+ Grandma's address is 14 Mill Lane. | Grandma's address is 3 Church Road.
+ The warehouse holds 400 pallets. | The warehouse holds 520 pallets.
+ Retries: Failed jobs are retried 3 times. | Job retries: Failed jobs are retried 5 times.
+ Theo can swim. | Theo can't swim.
+ The passport is in the desk drawer. | The passport is in the safe.
+ The client wants the logo in blue. | The client wants the logo in orange.
+ Our accountant is Mr Okafor. | Our accountant is Ms Lindgren.
+ Piano lessons are on Wednesdays at 4. | Piano lessons are on Thursdays at 5.
+ The minimum supported Node version is 18. | The minimum supported Node version is 20.
+ Meter: The gas meter is behind the garage. | Gas: The gas meter is behind the garage.
+ Yusuf studies in Leiden. | Yusuf now studies in Ghent.
+ The feature flag is on for all customers. | The feature flag is off for all customers.
+ Pull requests need two approvals. | Pull requests need one approval.
+ The user is training for a marathon. | The user has stopped training for a marathon.
+ The shop accepts cash. | The shop doesn't accept cash anymore.
+ Target weight 78 kg | Target weight 75 kg
+ The launch is set for Q2. | The launch slipped to Q3.
+ Secrets are rotated every 90 days. | Secrets are rotated every 30 days.
+ Mina goes to Hillside School. | Mina goes to Parkview School.
+ The newsletter has 1,200 subscribers. | The newsletter has 1,850 subscribers.
+ Der Vertrag läuft bis 2027. | Der Vertrag läuft bis 2030.
+ Die Kita schließt um 16 Uhr. | Die Kita schließt jetzt um 15 Uhr.
+ Moritz raucht. | Moritz raucht nicht mehr.
+ Sabine arbeitet bei Bosch. | Sabine arbeitet bei Siemens.
+ Le code du portail comporte 4 chiffres. | Le code du portail comporte 6 chiffres.
+ Le magasin est ouvert le dimanche. | Le magasin n'est pas ouvert le dimanche.
+ Hugo travaille chez Renault. | Hugo travaille maintenant chez Airbus.
+ La clase de yoga es el martes. | La clase de yoga es el jueves.
+ El abono cuesta 35 euros. | El abono cuesta 42 euros.
+ Marta vive en Bilbao. | Marta vive en Vigo.
+ A consulta é às 15 horas. | A consulta é às 17 horas.
+ O Rui come carne. | O Rui já não come carne.
+ Il negozio chiude alle 19. | Il negozio chiude alle 20.
+ Giulia abita a Torino. | Giulia adesso abita a Bari.
+ Совещание начинается в 10 утра. | Совещание начинается в 11 утра.
+ Марина живёт в Самаре. | Марина теперь живёт в Перми.
+ 服务器有16GB内存。 | 服务器有32GB内存。
+ 会议在星期二。 | 会议改到星期四。
+ 締め切りは3月10日です。 | 締め切りは3月24日です。
+ 佐藤さんは大阪に住んでいます。 | 佐藤さんは京都に住んでいます。
+ De winkel is op zondag open. | De winkel is niet op zondag open.
+ Hyran är 7000 kronor i månaden. | Hyran är 7400 kronor i månaden.
+ Toplantı saat 10'da başlıyor. | Toplantı saat 11'de başlıyor.
+ الإيجار 3000 درهم في الشهر. | الإيجار 3500 درهم في الشهر.
+ किराया 9000 रुपये महीना है। | किराया 9500 रुपये महीना है।
+ Pekka asuu Turussa. | Pekka asuu Oulussa.
- Solaris: Slow but haunting. | Solaris remake: Too short.
- Basil: Needs full sun and daily water. | Mint: Needs shade and daily water.
- 2026-05-04: Picked up the bike. | 2026-05-04 Bike shop: New chain and brake pads.
- Theo's shoe size is 31. | Mina's shoe size is 28.
- The upstairs boiler was serviced in 2024. | The downstairs boiler was serviced in 2025.
- The user enjoys crime novels. | The user enjoys gardening.
- Swam 20 lengths before work. | Swam 30 lengths before work.
- Bus 7 stops at the hospital. | Bus 9 stops at the hospital.
- Renew the passport. | Renew the parking permit.
- The API supports JSON. | The API supports XML.
- Farah reviewed the billing change. | Farah reviewed the search change.
- Version 2.1 added dark mode. | Version 2.2 added offline mode.
- The cabin sleeps 4 people. | The tent sleeps 2 people.
- Yusuf is tall. | Yusuf is patient.
- Mina can't eat gluten. | Mina can't eat dairy.
- Episode 3: The crew reaches the station. | Episode 4: The crew leaves the station.
- The read replica is in Frankfurt. | The primary is in Frankfurt.
- We spent 80 euros on groceries. | We spent 64 euros on groceries.
- The old laptop is slow. | The old laptop is heavy.
- Ask Farah about the budget. | Ask Farah about the roadmap.
- Plumber: Charges 60 an hour. | Electrician: Charges 75 an hour.
- The app crashes on login. | The app crashes on export.
- Theo has football on Mondays. | Theo has chess on Tuesdays.
- Berlin: Population 3.7 million. | Munich: Population 1.5 million.
- The backend uses Redis for queues. | The backend uses Postgres for orders.
- Grandma was born in 1941. | Grandpa was born in 1938.
- Always run the linter before a commit. | Always run the tests before a commit.
- The deploy took 12 minutes today. | The deploy took 9 minutes today.
- Moritz spielt Geige. | Moritz spielt Handball.
- Gleis 4 ist gesperrt. | Gleis 7 ist gesperrt.
- Sabine hat am 3. Mai Geburtstag. | Moritz hat am 9. Mai Geburtstag.
- Die Küche ist klein. | Die Küche ist hell.
- Hugo joue au tennis. | Hugo joue aux échecs.
- J'ai payé 20 euros pour le taxi. | J'ai payé 35 euros pour le taxi.
- La chambre 2 donne sur la mer. | La chambre 8 donne sur la mer.
- A Marta le gusta el cine. | A Marta le gusta el queso.
- Marta vive en Bilbao. | Diego vive en Bilbao.
- Llamar al dentista. | Llamar al banco.
- O Rui fala inglês. | O Rui fala alemão.
- A sala 1 tem ar condicionado. | A sala 4 tem ar condicionado.
- Giulia ha un gatto. | Giulia ha una moto.
- Ieri ho corso 6 km. | Ieri ho nuotato 2 km.
- Марина знает английский. | Марина знает химию.
- Автобус 5 идёт до вокзала. | Автобус 12 идёт до вокзала.
- 老陈会说法语。 | 老陈会说德语。
- 3号楼有电梯。 | 5号楼有电梯。
- 佐藤さんは犬を飼っています。 | 鈴木さんは犬を飼っています。
- 昨日は5キロ走りました。 | 昨日は2キロ泳ぎました。
- Sanne houdt van fietsen. | Sanne houdt van koken.
- Buss 3 går till stranden. | Buss 8 går till stranden.
- Ayşe çay seviyor. | Ayşe sinema seviyor.
- أحمد يسكن في دبي. | سارة تسكن في دبي.
- 민수는 축구를 좋아합니다. | 민수는 영화를 좋아합니다.
- Pekka osti 2 lippua. | Pekka osti 6 omenaa.
"""
HELD_OUT = """
+ The pool closes at 9 pm. | The pool closes at 8 pm.
+ Salary: Ivan earns 52,000 a year. | Pay: Ivan earns 56,000 a year.
+ The staging site is behind a VPN. | The staging site is not behind a VPN.
+ The user lives in Toronto. | The user lives in Halifax.
+ Invoices are due within 30 days. | Invoices are due within 14 days.
+ The choir rehearses on Monday. | The choir rehearses on Tuesday.
+ I drink coffee after lunch. | I don't drink coffee after lunch.
+ We host the docs on Netlify. | We now host the docs on Cloudflare.
+ My dentist is Dr Amari. | My dentist is Dr Voss.
+ The queue has 4 workers. | The queue has 12 workers.
+ Pin: The bike lock code is 4471. | Bike lock: The bike lock code is 9032.
+ Noor is available in August. | Noor isn't available in August.
+ The tent is stored in the attic. | The tent is stored in the garage.
+ The user prefers email over phone calls. | The user prefers chat over phone calls.
+ The team's sprint length is two weeks. | The team's sprint length is three weeks.
+ The flight lands at 18:20 in Dublin. | The flight lands at 21:05 in Dublin.
+ Coverage must stay above 80 percent. | Coverage must stay above 90 percent.
+ Stopcock: The stopcock is under the stairs. | Water: The stopcock is under the stairs.
+ Elif manages the Leeds branch. | Elif no longer manages the Leeds branch.
+ Two-factor login is optional for staff. | Two-factor login is mandatory for staff.
+ The dog weighs 14 kg. | The dog weighs 16 kg.
+ Oscar is learning Spanish. | Oscar gave up learning Spanish.
+ The mobile app uses React Native. | The mobile app uses Flutter.
+ Daily step goal 8000 | Daily step goal 10000
+ The audit is scheduled for 9 October. | The audit was rescheduled to 23 October.
+ Images are resized to 1024 pixels before upload. | Images are resized to 2048 pixels before upload.
+ Noor's desk is on the third floor. | Noor's desk is on the fifth floor.
+ The free plan includes 3 projects. | The free plan includes 5 projects.
+ Der Parkplatz kostet 60 Euro im Monat. | Der Parkplatz kostet 75 Euro im Monat.
+ Wir nutzen Jira. | Wir nutzen jetzt Linear.
+ Der Aufzug funktioniert. | Der Aufzug funktioniert nicht.
+ Die Müllabfuhr kommt am Dienstag. | Die Müllabfuhr kommt am Donnerstag.
+ Le cours commence à 18 heures. | Le cours commence à 19 heures.
+ Camille a une voiture. | Camille n'a plus de voiture.
+ Le bureau est à Lille. | Le bureau est à Rennes.
+ El vuelo sale a las 7. | El vuelo sale a las 11.
+ Andrés trabaja los sábados. | Andrés ya no trabaja los sábados.
+ El equipo usa Slack. | El equipo usa Teams.
+ O ginásio custa 30 euros por mês. | O ginásio custa 36 euros por mês.
+ A Joana trabalha em Braga. | A Joana agora trabalha em Aveiro.
+ La riunione è giovedì. | La riunione è venerdì.
+ Marco mangia pesce. | Marco non mangia pesce.
+ Отпуск начинается 5 июля. | Отпуск начинается 19 июля.
+ Дима курит. | Дима больше не курит.
+ 停车费是每小时5元。 | 停车费是每小时8元。
+ 我们使用MySQL。 | 我们现在使用PostgreSQL。
+ 会費は年5000円です。 | 会費は年6000円です。
+ 山田さんは肉を食べます。 | 山田さんは肉を食べません。
+ De trein vertrekt om 8 uur. | De trein vertrekt om 9 uur.
+ Sklep jest otwarty w niedzielę. | Sklep nie jest otwarty w niedzielę.
+ Aidat ayda 500 lira. | Aidat ayda 650 lira.
+ 회의는 오후 2시에 시작합니다. | 회의는 오후 4시에 시작합니다.
+ Tiền thuê nhà là 6 triệu mỗi tháng. | Tiền thuê nhà là 7 triệu mỗi tháng.
+ Η Μαρία μένει στην Αθήνα. | Η Μαρία μένει στην Πάτρα.
- Foundation: Dry but clever. | Foundation and Empire: Better paced.
- Pancakes: Fry for 2 minutes a side. | Halloumi: Fry for 3 minutes a side.
- 2026-07-11: Lunch with Noor. | 2026-07-11 Lunch: Noor is changing jobs.
- Ivan's locker is number 12. | Elif's locker is number 30.
- The north field is 4 hectares. | The south field is 6 hectares.
- The user dislikes long meetings. | The user dislikes long emails.
- Cycled 40 km to the lake. | Cycled 55 km to the coast.
- Gate 3 is for deliveries. | Gate 5 is for deliveries.
- Cancel the gym membership. | Cancel the magazine.
- The importer handles CSV. | The importer handles Excel.
- Oscar wrote the parser. | Oscar wrote the scheduler.
- Release 4.0 dropped Python 3.8. | Release 5.0 dropped Python 3.9.
- The van seats 3. | The minibus seats 12.
- The hotel is quiet. | The hotel is expensive.
- Noor does not drive. | Noor does not smoke.
- Lecture 6: Covers sorting. | Lecture 7: Covers graphs.
- The EU cluster runs on version 1.29. | The US cluster runs on version 1.31.
- I sold 3 paintings at the fair. | I sold 5 prints at the fair.
- The new intern is quick. | The new intern is shy.
- Email Ivan the contract. | Email Ivan the photos.
- Kettle: Bought in 2021 for 30 pounds. | Toaster: Bought in 2023 for 25 pounds.
- Search times out on long queries. | Search times out on cold starts.
- Elif teaches maths on Mondays. | Elif teaches physics on Fridays.
- Mars: Has 2 moons. | Neptune: Has 16 moons.
- We use Figma for design. | We use Notion for notes.
- Oscar's sister lives in Cork. | Oscar's brother lives in Cork.
- Keep functions short. | Keep commits small.
- Blood pressure was 128 this morning. | Blood pressure was 121 this evening.
- Lukas mag Pilze. | Lukas mag Krimis.
- Halle 2 wird renoviert. | Halle 6 wird renoviert.
- Der Keller ist feucht. | Der Keller ist dunkel.
- Heute 30 Seiten gelesen. | Heute 4 Briefe geschrieben.
- Camille parle italien. | Camille parle japonais.
- Le quai 3 est fermé. | Le quai 9 est fermé.
- Réserver le train. | Réserver le restaurant.
- Andrés tiene un perro. | Andrés tiene una guitarra.
- La línea 4 pasa por el centro. | La línea 6 pasa por el centro.
- Ayer gasté 20 euros. | Hoy gasté 45 euros.
- A Joana gosta de praia. | A Joana gosta de teatro.
- O Tiago mora em Faro. | A Rita mora em Faro.
- Marco suona il piano. | Marco suona la chitarra.
- Il tavolo 5 è prenotato. | Il tavolo 8 è prenotato.
- Дима играет в шахматы. | Дима играет в теннис.
- Кабинет 14 находится на втором этаже. | Кабинет 21 находится на втором этаже.
- 小林有一只猫。 | 小林有一辆车。
- 2号线经过机场。 | 10号线经过机场。
- 山田さんは英語を話せます。 | 山田さんは中国語を話せます。
- 第3章は難しいです。 | 第5章は難しいです。
- Daan speelt gitaar. | Daan speelt hockey.
- Pokój 7 ma balkon. | Pokój 9 ma balkon.
- Emre İzmir'de yaşıyor. | Zeynep İzmir'de yaşıyor.
- 3번 버스는 시청에 갑니다. | 7번 버스는 시청에 갑니다.
- Lan thích đọc sách. | Lan thích nấu ăn.
- Ο Νίκος παίζει σκάκι. | Ο Νίκος παίζει μπάσκετ.
"""


def pairs(lines):
    """Whether it is an update, and the two notes as (name or None, body)."""
    for line in lines.strip().split("\n"):
        notes = [note.strip().rpartition(": ") for note in line[2:].split("|")]
        yield line[0] == "+", *((name or None, body) for name, _, body in notes)
