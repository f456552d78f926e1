"""Names the folder of downloaded models, and a cache key that changes when another model arrives."""

import os
from pathlib import Path

from job import digest, set_output


def main() -> None:
    from huggingface_hub.constants import HF_HUB_CACHE

    folder = Path(HF_HUB_CACHE)
    files = sorted(file.relative_to(folder).as_posix() for file in folder.glob("models--*/snapshots/**/*"))
    prefix = f"llm-canary-models-{os.environ['RUNNER_OS']}-{digest(os.environ['GITHUB_JOB'])}-"
    set_output("path", folder)
    set_output("prefix", prefix)
    set_output("key", prefix + digest(*files) if files else "")


if __name__ == "__main__":
    main()
