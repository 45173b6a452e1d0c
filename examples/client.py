"""Play a game on a running `gray web`, and say why: client.py [ADDRESS] [PROFILE/NAME]

It needs `pip install "python-socketio[client]"`.
"""

import sys
from typing import Any

import socketio


def main(address: str = "http://127.0.0.1:8421", ref: str = "gallery/mountaincar-tree") -> None:
    with socketio.SimpleClient() as client:
        client.connect(f"{address}?bytes=base64", transports=["websocket"])

        def ask(event: str, **message: Any) -> Any:
            answer = client.call(event, message)
            if "error" in answer:
                sys.exit(answer["error"])
            return answer

        frame = ask("load", ref=ref, seed=0)["frame"]
        while not frame["over"]:
            print(frame["step"], frame["sentence"])
            frame = ask("step")
        print("Score:", frame["score"])

        # The same game, with the first question forced to the left from step 20 on.
        edits = [{"step": 20, "forced": [[0, False]]}]
        print("Forced:", ask("reset", seed=0, step=100_000, edits=edits)["score"])


if __name__ == "__main__":
    main(*sys.argv[1:])
