import pickle
import re

import numpy as np
import pytest
from boards import GLIDER, GOSPER_GUN, R_PENTOMINO, placed, random_cells, random_table, seeds
from hypothesis import given, settings
from hypothesis import strategies as st
from internals import use_no_quick_proof
from oracle import evolve

from lifestep import Identity, Rule, World, census, identify, loads, soup
from lifestep._analysis.populations import predicted, steady_period
from lifestep._base.progress import silent
from lifestep._files import apgcode

UNKNOWN = Identity("unknown", -1, 0, (0, 0), None)


@pytest.mark.parametrize(
    ("text", "identity"),
    [
        ("block", ("still life", 0, 1, (0, 0), "xs4_33")),
        ("2o$2o2$2o$2o!", ("still life", 0, 1, (0, 0), "xs8_rr")),
        ("2o$o!", ("still life", 1, 1, (0, 0), "xs4_33")),
        ("beacon", ("oscillator", 0, 2, (0, 0), "xp2_318c")),
        ("10o!", ("oscillator", 2, 15, (0, 0), "xp15_4r4z4r4")),
        ("glider", ("spaceship", 0, 4, (1, 1), "xq4_153")),
        ("LWSS", ("spaceship", 0, 4, (0, 2), "xq4_6frc")),
        ("bo$2bo$3o9$o!", ("spaceship", 1, 4, (1, 1), "xq4_153")),
        ("x = 0, y = 0\n!", ("empty", 0, 1, (0, 0), "xs0_0")),
        ("diehard", ("empty", 130, 1, (0, 0), "xs0_0")),
        ("B-heptomino", ("ash", 148, 4, (0, 0), None)),
    ],
)
def test_small_patterns(packed_engine, text, identity):
    assert identify(World(loads(text), engine=packed_engine)) == identity


@pytest.mark.parametrize(
    ("name", "kind", "start", "period"),
    [
        ("R-pentomino", "ash", 1103, 4),
        ("acorn", "ash", 5206, 4),
        ("rabbits", "ash", 17331, 4),
        ("Lidka", "ash", 29055, 4),
        ("Gosper gun", "linear growth", 0, 30),
    ],
)
def test_published_lives(kernel, name, kind, start, period):
    assert identify(World(loads(name), engine=kernel)) == (kind, start, period, (0, 0), None)


def test_the_limit_is_the_latest_start():
    assert identify(R_PENTOMINO, max_generations=1103).start == 1103
    assert identify(R_PENTOMINO, max_generations=1102) == UNKNOWN


@pytest.mark.parametrize("limit", [0, 100])
def test_the_limit_does_not_bound_the_proof(limit):
    near_miss = loads("glider") | loads("block").moved(200, 206)
    assert identify(near_miss, max_generations=limit)[:3] == ("ash", 0, 4)
    assert census(near_miss, max_generations=limit) == {"xq4_153": 1, "xs4_33": 1}
    assert identify(GOSPER_GUN, max_generations=limit)[:3] == ("linear growth", 0, 30)


def test_nothing_is_changed_and_a_world_counts_from_its_own_generation():
    world = World(board := placed((9, 9), (R_PENTOMINO, 3, 3)), edges="open").step(100)
    before = world.copy()
    assert identify(world).start == identify(board).start == 1103
    assert world == before and world.generation == 100
    assert np.array_equal(board, placed((9, 9), (R_PENTOMINO, 3, 3)))


def test_a_glider_that_has_yet_to_hit_is_not_ash(kernel):
    glider, block = (World(loads(name), engine=kernel) for name in ("glider", "block"))
    near, far = (identify(glider | block.moved(d, d)) for d in (10, 2010))
    assert far == near._replace(start=near.start + 8000)
    assert identify(glider | block.moved(2010, 2010), max_generations=3000) == UNKNOWN
    assert identify(glider | block.moved(10**9, 10**9 + 20)) == ("ash", 0, 4, (0, 0), None)


def test_ships_that_will_cross_are_not_ash(kernel):
    glider = World(GLIDER, edges="open", engine=kernel)
    near, far = (identify(glider | glider.flipped(1).moved(1, d)) for d in (12, 1012))
    assert far == near._replace(start=near.start + 2000) and near.kind != "ash"


def test_a_gun_that_fires_into_a_far_eater_is_an_oscillator(kernel):
    gun, eater = (World(loads(name), engine=kernel) for name in ("Gosper gun", "eater"))
    lanes = [identify(gun | eater.moved(20, c), max_generations=99).kind for c in range(30, 38)]
    found = identify(gun | eater.moved(1020, 1030 + lanes.index("oscillator")))
    assert (found.kind, found.period) == ("oscillator", 30) and found.start > 3900


def test_a_gun_whose_ships_change_in_population():
    populations = np.array([sum(9 + 3 * (t % 2) for _ in range(t // 30)) for t in range(900)])
    assert steady_period(populations) == 30
    assert predicted(populations[:400], 30, 877) == populations[877]
    assert steady_period(np.arange(900) ** 2) == 0


def test_many_periods_at_once(kernel):
    codes = {
        5: "xp5_g88bb88bb88gz11wp55pw11zckggkllkggkczx66w66",
        7: "xp7_03iajaqjk46zg2v0er8q6he8zp9gf8ck3sj2zxd55d2odzy2321",
        39: "xp39_8o0il96z0g03xgr3z0d5a64210g8c4066zy3kr6og",
        124: "xp124_ccy04ajaeweaja4y0cczz66y04apaeweapa4y066zzy337bkic",
    }
    world = World.empty(edges="open", engine=kernel)
    for place, code in enumerate(codes.values()):
        world |= loads(code).moved(0, 50 * place)
    assert identify(world) == ("oscillator", 0, 5 * 7 * 39 * 124, (0, 0), None)
    assert identify(world | loads("glider").moved(60, 0))[:3] == ("ash", 0, 5 * 7 * 39 * 124)


def test_a_period_longer_than_the_run_that_suggests_it():
    found = identify(loads("xp160_3v"), rule="B3/S2-i34q")
    assert found[:3] == ("oscillator", 0, 160)


def test_a_vast_still_life_has_no_code(kernel):
    world = World(loads("block"), engine=kernel)
    for power in range(2, 25):
        world |= world.moved(0, 2**power)
        world |= world.moved(2**power, 0)
    assert identify(world) == ("still life", 0, 1, (0, 0), None)


@pytest.mark.parametrize("rule", ["B2/S", "B1/S012345678"])
def test_an_explosion_is_given_up(kernel, rule):
    assert (
        identify(World(random_cells((16, 16)), edges="open", engine=kernel), rule=rule) == UNKNOWN
    )


def test_outgrowing_the_storage_is_unknown(packed_engine):
    world = World(random_cells((16, 16)), edges="open", max_cells=100_000, engine=packed_engine)
    assert identify(world, rule="B2/S") == UNKNOWN


def test_distance_changes_no_answer(kernel):
    acorn = World(loads("acorn"), engine=kernel)
    assert identify(acorn.moved(2**63 - 99, 0)) == ("ash", 5206, 4, (0, 0), None)
    assert identify(acorn.step(10**13)) == ("ash", 10**13, 4, (0, 0), None)


def test_a_hexagonal_rule_has_twelve_orientations():
    for cells in [[1, 1]], [[1], [1]], [[1, 0], [0, 1]]:
        assert identify(cells, rule="B2/S34H").code == "xp2_3"
    counts = [len(apgcode.orientations(Rule(rule))) for rule in ("B2/S34H", "B2/S013V", "tlife")]
    assert counts == [12, 8, 8]


@pytest.mark.parametrize("edges", ["wrap", "dead", ("open", "wrap")], ids=str)
def test_a_bounded_world_is_refused_with_advice_that_works(edges):
    corners = np.zeros((10, 10), np.uint8)
    corners[::9, ::9] = 1
    world = World(corners, edges=edges)
    with pytest.raises(ValueError, match=r'settle.*World\(world, edges="open"\)'):
        identify(world)
    assert identify(World(world, edges="open")).kind == "empty"


@pytest.mark.parametrize("rule", ["Life", "HighLife", "B2/S34H"])
def test_a_batch_gives_what_each_board_gives_by_either_way(monkeypatch, rule):
    soups, options = soup((2, 20, 7, 7), rng=3), {"rule": rule, "max_generations": 400}
    found = identify(soups, workers=2, **options)
    assert [field.shape for field in found] == [(2, 20)] * 3 + [(2, 20, 2), (2, 20)]
    assert len(set(found.kind.flat)) > 1
    use_no_quick_proof(monkeypatch)
    for at in np.ndindex(2, 20):
        kind, start, period, displacement, code = (field[at] for field in found)
        assert identify(soups[at], **options) == (kind, start, period, tuple(displacement), code)


def test_a_batch_may_be_empty_and_progress_counts_patterns():
    assert identify(np.zeros((0, 3, 3))).displacement.shape == (0, 2)
    seen = []
    identify(soup((50, 5, 5), rng=0), progress=seen.append)
    assert seen == sorted(seen) and seen[-1] == 50


@pytest.mark.parametrize("name", ["python", None])
def test_an_interrupt_has_no_note_about_an_inner_copy(name):
    def interrupt(_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt) as caught:
        identify(World(loads("Gosper gun"), engine=name), progress=interrupt)
    assert not hasattr(caught.value, "__notes__")


def test_a_rule_that_is_not_isotropic_keeps_the_way_round():
    rule = Rule(table=np.arange(512) >> 8 & 1)  # each cell copies the one above and to its left
    hook, turned = (identify(cells, rule=rule) for cells in ([[1, 1], [1, 0]], [[0, 1], [1, 1]]))
    assert hook == ("spaceship", 0, 1, (1, 1), "xq1_31") and turned.code == "xq1_23"


@settings(max_examples=40)
@given(seeds, st.sampled_from(["any", "isotropic", "hexagonal"]))
def test_whatever_repeats_under_any_rule_does_so_in_the_oracle(seed, kind):
    blocks, table = np.arange(512), random_table(seed, kind, 0.25)
    table[np.array([block.bit_count() for block in blocks.tolist()]) < 2 + ~blocks // 16 % 2] = 0
    cells = random_cells((6, 6), seed, 0.5)
    found = identify(cells, rule=Rule(table=table), max_generations=10)
    board, seen = np.pad(cells, 32), {}
    for generation in range(30):
        live = np.argwhere(board)
        corner = live.min(0, initial=99)
        start, was = seen.setdefault((live - corner).tobytes(), (generation, corner))
        if start < generation:
            expected = (start, generation - start, tuple(corner - was))
            assert found[1:4] == (expected if start <= 10 else UNKNOWN[1:4])
            return
        board = evolve(board, 1, table)
    assert found.code is None or found.start + found.period >= 30


@given(seeds, st.integers(1, 100), st.integers(1, 100), st.sampled_from([0.002, 0.02, 0.3]))
def test_the_code_is_the_least_of_all_the_texts(seed, rows, columns, density):
    phases = random_cells((3, rows, columns), seed, density)
    phases[:, rows // 2, columns // 2] = 1
    cropped = [World(phase, edges="open").to_numpy() for phase in phases]
    views = [np.rot90(view, turns) for p in cropped for view in (p, p.T) for turns in range(4)]
    texts = map(text_of, views)
    code = apgcode.encode([np.argwhere(phase) for phase in phases], (0, 0), Rule("Life"), silent)
    assert code == "xp3_" + min(texts, key=lambda text: (len(text), text))
    assert any(np.array_equal(loads(code), view) for view in views)


def text_of(cells):
    digits, strips = "0123456789abcdefghijklmnopqrstuvwxyz", []
    for top in range(0, len(cells), 5):
        strip = cells[top : top + 5]
        strips.append("".join(digits[n] for n in 2 ** np.arange(len(strip)) @ strip).rstrip("0"))
    gaps = ["", "0", "w", "x", *(f"y{digit}" for digit in digits)]
    return re.sub("0{1,39}", lambda zeros: gaps[len(zeros[0])], "z".join(strips))


@pytest.mark.parametrize(
    ("pattern", "options", "error", "message"),
    [
        ("glider", {}, TypeError, r"give lifestep.loads\('glider'\)"),
        ([loads("glider"), loads("block")], {}, TypeError, "several patterns; give one at a time"),
        ([np.ones((3, 3)), np.ones((2, 2))], {}, TypeError, "several patterns"),
        ([[0, 2]], {}, ValueError, r"board\[0\]\[1\] is 2"),
        (GLIDER, {"rule": "B03/S23"}, ValueError, "has B0"),
        (GLIDER, {"max_generations": -1}, ValueError, "max_generations is -1"),
    ],
)
def test_mistakes_are_named(pattern, options, error, message):
    with pytest.raises(error, match=message):
        identify(pattern, **options)


def test_an_identity_pickles_by_its_public_name():
    assert pickle.loads(pickled := pickle.dumps(UNKNOWN)) == UNKNOWN
    assert b"_analysis" not in pickled
