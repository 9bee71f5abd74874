"""How many tokens must an agent read to answer a question about a stack? Prints a Markdown table.

    python tests/benchmarks/canon_tokens.py

It counts GPT-2 tokens in the text that an MCP client gets, and checks that this text holds the answer.
The answers are worked out from the raw files, without the canon. No model is run.
Exits 1 if a query misses an answer, or the sample stack's digest or one service is over its limit.
"""

import json
import random
import re
import shutil
import sys
import tempfile
from pathlib import Path

import frontmatter
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

from vaultkit import Vault
from vaultkit.core.creation import make_vault

SAMPLE = Path(__file__).resolve().parents[2] / "sample-vault"
REPLY_BYTES = 8192
DIGEST_LIMIT, SERVICE_LIMIT = 500, 80


def copy_sample(folder):
    shutil.copytree(SAMPLE / "stack", folder / "stack")
    shutil.copy(SAMPLE / "vaultkit.toml", folder)


def grow(folder, size):
    """Adds services up to `size`. One in a hundred of them is stopped, and the order is shuffled."""
    chance, file = random.Random(1), folder / "stack" / "observed.json"
    state = json.loads(file.read_text(encoding="utf-8"))
    for number in range(len(list(file.parent.glob("*.md"))), size):
        name = f"{chance.choice(['route', 'fare', 'crew', 'berth', 'cargo'])}-{number}"
        version = ".".join(str(chance.randrange(12)) for _ in range(3))
        host = chance.choice(state["hosts"])["name"]
        note = f'---\ntype: service\nstate: running\nhost: {host}\nversion: "{version}"\n---\n'
        (file.parent / f"{name}.md").write_text(note, encoding="utf-8")
        state["services"].append(
            {
                "name": name,
                "state": "running" if number % 100 else "stopped",
                "version": version,
                "host": host,
                "port": 9000 + number,
                "memory_mb": chance.randrange(30, 900),
                "restarts": 0,
            }
        )
    chance.shuffle(state["services"])
    file.write_text(json.dumps(state, indent=2), encoding="utf-8")


def questions(folder):
    """Each with the files it needs, the call that answers it, and groups of words that must share a line."""
    file, notes = folder / "stack" / "observed.json", sorted((folder / "stack").glob("*.md"))
    state = json.loads(file.read_text(encoding="utf-8"))
    seen = {service["name"]: service for service in state["services"]}
    plan = {note.stem: frontmatter.load(note) for note in notes}
    drift = [(name, "declared_but_missing") for name in plan if plan[name]["state"] != seen[name]["state"]]
    drift += [(name, "orphan") for name in seen if name not in plan]
    drift += [(seen["booking-api"]["version"], seen["ticket-printer"]["version"])]
    down = [(name, "stopped") for name in seen if seen[name]["state"] == "stopped"]
    return [
        ("What differs from the plan?", [file, *notes, folder / "vaultkit.toml"],
         "state_reconcile", {}, drift),
        ("Which services are down?", [file], "state_query",
         {"domain": "services", "filter": {"state": "stopped"}, "fields": ["name", "state"]}, down),
        ("What are the rules?", [file], "state_query", {"domain": "rules"}, [(it,) for it in state["rules"]]),
        ("Which version of booking-api runs?", [file], "state_query",
         {"domain": "services", "filter": {"name": "booking-api"}},
         [("booking-api", seen["booking-api"]["version"])]),
        ("Is tide-feed running?", [file], "state_verify",
         {"domain": "services", "expect": {"state": "running"}, "filter": {"name": "tide-feed"}},
         [("tide-feed", seen["tide-feed"]["state"])]),
    ]  # fmt: skip


def minified(file):
    """GPT-2 pays a token for each space of indentation, which would flatter the canon."""
    text = file.read_text(encoding="utf-8")
    return json.dumps(json.loads(text), separators=(",", ":")) if file.suffix == ".json" else text


def holds_answer(reply, answer):
    def has(line, word):
        return re.search(rf"(?<![\w-]){re.escape(word)}(?![\w-])", line)

    lines = reply.splitlines()
    return bool(answer) and all(any(all(has(it, word) for word in group) for it in lines) for group in answer)


def measure(folder, tokens):
    """Prints a row for each question. Gives whether every query answered, and the two limited sizes."""
    make_vault(folder, own_repo=True)
    with Vault.open(folder) as vault:
        vault.run("trust", {"yes": True})
        agent, answered = vault.as_agent(), True
        size, digest = vault.state_query("planned").total, agent.state_onboard().reply(REPLY_BYTES)
        for question, files, verb, arguments, answer in questions(folder):
            raw = sum(tokens(file.read_text(encoding="utf-8")) for file in files)
            small = sum(tokens(minified(file)) for file in files)
            reply = agent.call(verb, arguments).reply(REPLY_BYTES)
            cells = [
                f"{tokens(it):,}" + " (no answer)" * (not holds_answer(it, answer)) for it in (digest, reply)
            ]
            print(f"| {size} | {question} | {raw:,} | {small:,} | {' | '.join(cells)} |")
            answered &= holds_answer(reply, answer)
        names = [service["name"] for service in vault.state_query("services").items]
        one = (agent.state_query("services", {"name": name}).reply(REPLY_BYTES) for name in names)
        return answered, tokens(digest), max(map(tokens, one))


def main():
    tokenizer = Tokenizer.from_file(hf_hub_download("openai-community/gpt2", "tokenizer.json")).compile()
    print("| Services | Question | Raw files | Minified | Digest | Query |\n|--:|---|--:|--:|--:|--:|")
    results = []
    for size in (None, 500):
        with tempfile.TemporaryDirectory() as name:
            copy_sample(folder := Path(name).resolve())
            if size:
                grow(folder, size)
            results.append(measure(folder, lambda text: len(tokenizer.encode(text))))
    (answered, digest, service), (answered_large, _, service_large) = results
    print(
        f"\nSample digest: {digest} tokens. Largest one-service reply: {service}; among 500: {service_large}."
    )
    passed = answered and answered_large and digest <= DIGEST_LIMIT and service <= SERVICE_LIMIT
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
