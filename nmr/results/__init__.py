"""A finished search as people see it: the reply, its wording, its plots, and the pages that look closer."""
