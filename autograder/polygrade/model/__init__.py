"""Frozen records, and the few pure rules that go with them. Nothing here reads or writes."""
