"""Small banks to import, and what tests read of them."""

HEAD = "question,A,B,C,answer,explanation\n"
BANK = HEAD + (
    "Which gas do plants take in?,Carbon dioxide,Nitrous oxide,Water vapour,A,Leaves make sugar from it.\n"
    "Which river runs through Besançon?,Loire,Doubs,Seine,B,The old town lies in its loop.\n"
    "Which planet is the largest?,Jupiter,Saturn,Saturn,A,It outweighs all the rest together.\n"
)


def numbered_bank(count):
    """Every key is first, as in many a teacher's file."""
    return HEAD + "".join(f"What is in box {n}?,pen {n},ink {n},nib {n},A,The label says so.\n" for n in range(count))


def checked_bank(api, content=BANK, **params):
    """Imports it into a new profile, and returns its questions in order once they have their findings."""
    report = api.import_bank(api.profile(pair_source="STARTERS"), content, **params)
    api.succeeded(f"/v1/checks/{report['check_id']}")
    return list(api.every("/v1/questions", import_id=report["id"], oldest_first=True))


def codes(kept):
    return [finding["code"] for finding in kept["question"]["findings"]]


def choices(api, profile_id):
    """Each pair's source, and the stems of its winner and its loser."""
    pairs = api.every(f"/v1/profiles/{profile_id}/pairs")
    return {(pair.get("inferred_from"), pair["a"]["stem"], pair["b"]["stem"]) for pair in pairs}
