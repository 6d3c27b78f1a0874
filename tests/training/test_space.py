import pytest

from raygcs.errors import InputError
from raygcs.training.config import layered, parse_assignments
from raygcs.training.runtime import Report
from raygcs.training.space import read_space, space_path
from raygcs.training.trial import Trial, winner


@pytest.mark.parametrize("model", ["temporal_cnn", "unet", "vnet", "fno", "ufno"])
def test_each_published_models_space_covers_zero_and_the_published_best(model):
    space = read_space(space_path(model), {})
    assert space.config.model == model
    for axis in "rz":
        assert {0, 0.01} <= set(space.search[f"lambda_{axis}_saturation"])
        assert {0, 1} <= set(space.search[f"lambda_{axis}_pressure"])
    assert space.least("dropout") >= 0.05


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("search: {learning_rte: [0.1]}", "'learning_rte'. Did you mean 'learning_rate'"),
        ("serach: {dropout: [0.1]}\nsearch: {width: [4]}", "Did you mean 'search'"),
        ("serach: {dropout: [0.1]}", "Did you mean 'search'"),
        ("config: {widht: 3}\nsearch: {dropout: [0.1]}", "Did you mean 'width'"),
        ("search: {dropout: {low: 0.1, hihg: 0.2}}", "Did you mean 'high'"),
        ("search: {dropout: {low: 0.1, high: 1.5}}", "dropout is 1.5"),
        ("search: {dropout: {low: 0.3, high: 0.1}}", "low must be below high"),
        ("search: {weight_decay: {low: 0, high: 1, log: true}}", "cannot reach zero"),
        ("search: {dropout: 0.1}", "must list values"),
        ("search: {epochs: [1, 2]}", "must be the same in all trials"),
        ("search:\n  width: [4]\n  width: [8]", "'width' is repeated on line 3"),
        ("search: {width: [4]}\nfirst_trial: {width: 5}", "search does not cover"),
        ("search: {width: [4", "not valid YAML"),
        ("", "key: value"),
    ],
)
def test_a_mistake_in_a_space_is_named(tmp_path, text, message):
    (tmp_path / "mine.yaml").write_text(text)
    with pytest.raises(InputError, match=f"mine.yaml.*{message}"):
        read_space(tmp_path / "mine.yaml", {})


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_space_saved_on_windows_reads_the_same(tiny_space, tmp_path, encoding):
    (tmp_path / "windows.yaml").write_text(tiny_space.read_text(), encoding, newline="\r\n")
    space = read_space(tmp_path / "windows.yaml", {})
    assert space == read_space(tiny_space, {})
    assert space.search["learning_rate"].low == 0.001


def test_a_key_that_is_set_is_not_searched():
    space = read_space(space_path("ufno"), parse_assignments(["dropout=0.4", "minutes=2"]))
    assert "dropout" not in space.search | space.first_trial
    assert (space.config.dropout, space.config.minutes, space.config.epochs) == (0.4, 2, None)
    assert space.trial_config({}).total_steps(10**6) == space.rungs.steps[-1]


def test_two_budgets_at_once_are_refused():
    with pytest.raises(InputError, match="epochs and minutes"):
        layered(("options", {"epochs": 1, "minutes": 1}))


def test_the_winner_is_chosen_by_validation_error_at_the_last_rung_never_by_loss():
    def trial(number, step, error, loss, failure=None):
        metrics = {"validation_error": error, "loss_saturation": loss}
        reports = (Report(step=step, progress=step / 9, metrics=metrics),)
        return Trial(number=number, choice={}, reports=reports, failure=failure, started=0, ended=1)

    trials = [
        trial(0, 9, 0.4, 0.1),
        trial(1, 9, 0.3, 5),
        trial(2, 3, 0.2, 1),
        trial(3, 9, 0.1, 1, "died"),
    ]
    assert winner(trials).number == 1
