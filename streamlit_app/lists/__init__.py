"""The lists that a count links to, such as of sessions, answers or problems."""
