"""Packs the .mcpb bundle: uv run --no-dev install/bundle.py [FILE]"""

import subprocess
import sys
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import tomlkit

CHECKOUT = Path(__file__).resolve().parents[1]
PACKED = ["vaultkit", "templates", "sample-vault", "install/server.py", "uv.lock", "README.md", "LICENSE"]


def pack(target: Path) -> None:
    listing = ["git", "-C", str(CHECKOUT), "ls-files", "-z", "--", *PACKED]
    paths = subprocess.run(listing, stdout=subprocess.PIPE, encoding="utf-8", check=True).stdout
    project = tomlkit.parse((CHECKOUT / "pyproject.toml").read_bytes())
    # A client may run a plain `uv sync`, which would install what only the tests need.
    del project["dependency-groups"]
    target.parent.mkdir(parents=True, exist_ok=True)
    with ZipFile(target, "w", ZIP_DEFLATED, strict_timestamps=False) as bundle:
        bundle.write(CHECKOUT / "install/manifest.json", "manifest.json")
        bundle.writestr("pyproject.toml", tomlkit.dumps(project))
        for path in paths.split("\0")[:-1]:
            bundle.write(CHECKOUT / path, path)


if __name__ == "__main__":
    target = Path(sys.argv[1]) if sys.argv[1:] else CHECKOUT / "dist/vaultkit.mcpb"
    pack(target)
    print(target)
