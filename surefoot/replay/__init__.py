"""Running a recorded session again: replay, fork and drift."""
