"""Rules: `Rule`, its spellings and tables, and a rule for each board of a batch."""
