"""Rules. Each module imports only those listed above it.

codes        a rule as engines take it
tables       a rule as its 512 next states
spelling     a rule as text
rule         `Rule`, which callers see
board_rules  a rule for each board of a batch
"""
