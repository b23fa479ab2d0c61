def try_call(
    board: object,
    generations: object,
    rule: object,
    edges: object,
    workers: object,
    engine: object,
    skip: bool,
    /,
) -> bool: ...
