import pytest

from tests.analyst.claims.wordings import BATCHES, batch, labelled, score


def test_every_labelled_example_gets_its_label():
    assert score(labelled()) == {(True, "verified"): 40, (False, "wrong"): 40}


@pytest.mark.parametrize("name", BATCHES)
def test_a_batch_of_wordings_meets_the_targets(name):
    examples = list(batch(name))
    true = sum(example.is_true for example in examples)
    counts = score(examples)
    assert counts[False, "verified"] == 0
    assert counts[True, "wrong"] == 0
    assert counts[True, "verified"] >= 0.95 * true
    assert counts[False, "wrong"] >= 0.9 * (len(examples) - true)
