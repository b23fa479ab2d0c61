"""Two gliders collided at every offset, head on and at right angles, and what comes out."""

from collections import Counter

import lifestep

NAMES = {
    lifestep.identify(lifestep.loads(name)).code: name
    for name in [
        "block",
        "blinker",
        "beehive",
        "boat",
        "loaf",
        "pond",
        "eater",
        "glider",
        "ship",
        "tub",
    ]
}

glider = lifestep.loads("glider")  # it flies down and to the right
rivals = {
    "head on": lambda lane: glider.rotated(2).moved(14, 14 + lane),
    "side on": lambda lane: glider.flipped(1).moved(lane, 28),
}

outcomes = Counter()
for angle, rival in rivals.items():
    for lane in range(-10, 11):
        for delay in range(8):
            pair = glider | rival(lane).step(delay)
            if lifestep.identify(pair).start > 0:  # or else they are ash already, and miss
                left = lifestep.census(pair).items()
                outcomes[", ".join(f"{n} {NAMES.get(code, code)}" for code, n in left), angle] += 1

print("head on  side on  what is left")
for left in sorted({left for left, _ in outcomes}, key=lambda text: (len(text), text)):
    print(f"{outcomes[left, 'head on']:7}  {outcomes[left, 'side on']:7}  {left or 'nothing'}")
