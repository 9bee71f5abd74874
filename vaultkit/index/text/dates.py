"""The days that a question names, such as "8 May 2023", "in May 2023" or "2023-05-08"."""

import re
from datetime import datetime, timedelta, tzinfo

from vaultkit.notes.times import MONTHS

_SHORT_MONTHS = [month[:3].lower() for month in MONTHS]
_MONTH = "|".join((*MONTHS, *_SHORT_MONTHS, "sept"))
_NTH = "(?:st|nd|rd|th)?"
# Compiled on first use, by `re`'s own cache.
_DATE = rf"""(?aix) (?<![\w-])
    (?: (?P<iso_year>(?:19|20)\d\d) [-/] (?P<iso_month>\d\d) (?:[-/](?P<iso_day>\d\d))?
    | (?: (?:(?P<day>\d\d?){_NTH} \s+ (?:of\s+)?)? (?P<month>{_MONTH}) \.?
          (?:\s+(?P<day_after>\d\d?){_NTH})? [,\s]+ (?:of\s+)? )? (?P<year>(?:19|20)\d\d) )\b"""


def spans_in(question: str, zone: tzinfo) -> list[tuple[float, float]]:
    spans = []
    for match in re.finditer(_DATE, question) if any(map(str.isdigit, question)) else ():
        day = match["day"] or match["day_after"] or match["iso_day"]
        month = _SHORT_MONTHS.index(match["month"][:3].lower()) + 1 if match["month"] else match["iso_month"]
        year = match["year"] or match["iso_year"]
        try:
            start = datetime(int(year), int(month or 1), int(day or 1), tzinfo=zone)
        except ValueError:
            continue
        # Always lands in the next day, month or year.
        later = start + timedelta(days=1 if day else 31 if month else 366)
        spans.append((start.timestamp(), (later if day else later.replace(day=1)).timestamp()))
    return spans
