"""What the plugin and the bundle start."""

import os
import sys

from vaultkit.cli import main

if __name__ == "__main__":
    # It was for the uv that started us. One that a git hook or a check runs would take over our environment.
    os.environ.pop("UV_PROJECT_ENVIRONMENT", None)
    sys.argv[1:1] = ["serve", "packaged"]
    sys.exit(main())
