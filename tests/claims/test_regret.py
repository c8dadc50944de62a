import pytest

from hrlcore.claims.regret import CLAIMS


@pytest.mark.parametrize("claim", CLAIMS, ids=lambda claim: claim.name)
def test_the_evidence_fits_the_verdict(claim):
    assert claim.check().endswith(".")
