"""What staff work with: the inbox, case files, searches of sessions, and the report."""
