"""Streams a rig's animation from a rigproof service, and prints where each bone's tail is. Standard library only."""

import argparse
import gzip
import json
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from urllib.error import HTTPError, URLError
from urllib.parse import urlencode
from urllib.request import Request, urlopen


class SampleError(Exception):
    pass


def sample(url: str, rig: bytes, **options: str | None) -> Iterator[dict]:
    """Yields each pose as it arrives. Raises SampleError if the rig is refused or the poses cannot be trusted."""
    query = urlencode({name: value for name, value in options.items() if value is not None})
    headers = {"Accept": "application/x-ndjson", "Content-Type": "application/json", "Content-Encoding": "gzip"}
    if token := os.environ.get("RIGPROOF_TOKEN"):
        headers["Authorization"] = f"Bearer {token}"
    try:
        with urlopen(Request(f"{url}/v1/sample?strict=true&{query}", gzip.compress(rig), headers), timeout=90) as reply:
            for line in reply:
                item = json.loads(line)
                if "problem" in item:
                    raise SampleError(item["problem"]["detail"])
                if "verification" in item:
                    return
                yield item
    except HTTPError as refusal:
        is_problem = refusal.headers.get_content_type() == "application/problem+json"
        raise SampleError(json.load(refusal)["detail"] if is_problem else str(refusal)) from None
    raise SampleError("The stream was cut short.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rig", type=Path)
    parser.add_argument("--action")
    parser.add_argument("--frames")
    parser.add_argument("--url", default="http://127.0.0.1:3000")
    given = parser.parse_args()
    try:
        for pose in sample(given.url, given.rig.read_bytes(), action=given.action, frames=given.frames, outputs="tail"):
            tails = ("{} ({:g}, {:g}, {:g})".format(bone["name"], *bone["tail"]) for bone in pose["bones"])
            print(f"frame {pose['frame']}: {', '.join(tails)}")
    except (SampleError, URLError, OSError) as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
