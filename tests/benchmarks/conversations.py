"""Importing conversations, and recall at each prompt. Prints JSON.

    python tests/benchmarks/conversations.py import COUNT   a generated export of 100 KB a conversation
    python tests/benchmarks/conversations.py speaks FILE    how often the prompt hook speaks
    python tests/benchmarks/conversations.py cost FOLDER    the prompt hook against a one-shot search
    python tests/benchmarks/conversations.py fails FOLDER   how long the prompt hook takes when it cannot work

FILE holds LoCoMo conversations, as for recall.py. `import` reads the peak memory as Linux gives it.
"""

import argparse
import json
import os
import random
import resource
import shutil
import statistics
import subprocess
import tempfile
import time
from datetime import UTC, datetime
from pathlib import Path

import psutil
from timing import COMMAND, milliseconds

from vaultkit import Vault
from vaultkit.core.call import Call
from vaultkit.core.caller import Caller
from vaultkit.features.hooks.event import Event
from vaultkit.features.hooks.recall import recalled

PROMPTS = Path(__file__).with_name("coding_prompts.txt").read_text().splitlines()[1:]


def chat(id, start, texts):
    mapping, parent = {}, None
    for number, text in enumerate(texts):
        message = {
            "author": {"role": ("user", "assistant")[number % 2]},
            "create_time": start + 30 * number,
            "content": {"content_type": "text", "parts": [text]},
        }
        mapping[f"m{number}"] = {"parent": parent, "message": message}
        parent = f"m{number}"
    return {"id": id, "title": "New chat", "current_node": parent, "mapping": mapping}


def importing(count, folder):
    chance, file = random.Random(1), folder / "conversations.json"
    words = ["".join(chance.choices("etaoinshrdlucmfw", k=chance.randint(2, 9))) for _ in range(20_000)]
    paragraphs = [" ".join(chance.choices(words, k=60)) + "." for _ in range(20_000)]
    paragraphs[::20] = [f"```python\nprint(x[{number}])\n```" for number in range(1000)]
    with file.open("w") as stream:
        for number in range(int(count)):
            texts = ["\n\n".join(chance.choices(paragraphs, k=(1, 12)[turn % 2])) for turn in range(40)]
            stream.write("," if number else "[")
            json.dump(chat(f"c{number}", 1.7e9 + 7200 * number, texts), stream)
        stream.write("]")
    began = time.perf_counter()
    subprocess.run([*COMMAND, "--vault", folder / "vault", "import", file], check=True, stdout=2)
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return {
        "export MB": round(file.stat().st_size / 1e6),
        "seconds": round(time.perf_counter() - began, 1),
        "processor seconds": round(used.ru_utime + used.ru_stime, 1),
        "peak MB": round(used.ru_maxrss * 1024 / 1e6),
    }


def imported(conversation, folder):
    """A vault in which each session is a conversation."""
    chats = []
    for session in conversation["sessions"]:
        start = datetime.strptime(session["date"], "%I:%M %p on %d %B, %Y").replace(tzinfo=UTC).timestamp()
        texts = [f"{turn['speaker']}: {turn['text']}" for turn in session["turns"]]
        chats.append(chat(session["date"], start, texts))
    (file := folder / "conversations.json").write_text(json.dumps(chats))
    vault = Vault.open(folder / conversation["id"])
    vault.import_(str(file))
    return vault


def speaks(file, folder):
    """The threshold was chosen on every second prompt and question, from the first; the rest is held out."""
    spoke = {(half, kind): [] for half in ("chosen on", "held out") for kind in ("questions", "prompts")}
    for conversation in json.loads(Path(file).read_bytes()):
        with imported(conversation, folder) as vault:
            call = Call(vault.workspace, Caller(agent=True, read_only=True), "")
            questions = [each["question"] for each in conversation["questions"]]
            for kind, texts in (("questions", questions), ("prompts", PROMPTS)):
                for number, text in enumerate(texts):
                    half = "held out" if number % 2 else "chosen on"
                    spoke[half, kind].append(bool(recalled(call, Event(prompt=text))))
    return {f"{half}: {kind}": f"{sum(each)} of {len(each)}" for (half, kind), each in spoke.items()}


def cost(source, folder):
    vault = [*COMMAND, "--vault", shutil.copytree(source, folder / "vault")]
    prompt = "How do I link to a heading in another note?"
    for words in (["init"], ["search", prompt]):
        subprocess.run([*vault, *words], check=True, capture_output=True)
    time.sleep(2)  # until the files no longer count as just saved
    times = {"search": [], "hook": []}
    for number in range(15):
        event = json.dumps({"session_id": str(number), "prompt": prompt}).encode()
        for name, words in (("search", ["search", prompt]), ("hook", ["hook", "prompt"])):
            run = {"input": event, "capture_output": True, "check": True}
            times[name].append(milliseconds(subprocess.run, [*vault, *words], **run))
    event = json.dumps({"prompt": prompt}).encode()
    assert subprocess.check_output([*vault, "hook", "prompt"], input=event), "the hook was silent"
    search, hook = map(statistics.median, times.values())
    return {"search ms": round(search), "hook ms": round(hook), "ratio": round(hook / search, 2)}


def fails(source, folder):
    vault, taken = shutil.copytree(source, folder / "vault"), {}
    subprocess.run([*COMMAND, "--vault", vault, "init"], check=True, capture_output=True)

    def run(case, event=b'{"prompt": "How do I link to a heading?"}', root=vault):
        command = [*COMMAND, "--vault", root, "hook", "prompt"]
        given = {"input": event, "capture_output": True, "check": True, "cwd": folder}
        taken[f"{case}, ms"] = round(milliseconds(subprocess.run, command, **given))
        left = [each for each in psutil.process_iter(["cwd"]) if each.info["cwd"] == str(folder)]
        assert not left, f"{case} left a process"

    run("missing vault", root=folder / "gone")
    run("bad input", b"\xff{")
    run("20 MB prompt", json.dumps({"prompt": "link " * 4_000_000}).encode())
    with Vault.open(vault) as other, other.workspace.store.lock():
        (vault / "New.md").write_text("Not indexed yet.")
        run("held lock")
    shutil.rmtree(vault / ".vaultkit")
    run("no index")
    return taken


if __name__ == "__main__":
    measures = {"import": importing, "speaks": speaks, "cost": cost, "fails": fails}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("input")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["XDG_STATE_HOME"] = os.environ["XDG_CACHE_HOME"] = scratch
        print(json.dumps(measures[given.measure](given.input, Path(scratch)), indent=2))
