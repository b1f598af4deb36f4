"""The reviewer: a second model call that reads a write, a reply, a yes or a condition afresh."""
