"""The Lab lets a user train, import, distil and evaluate in the browser, without a terminal."""
