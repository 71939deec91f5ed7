"""What the host has put to the class in the Lab, and the votes. It lives in the server's memory."""

import secrets
import threading
from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path

import streamlit as st

from vcca_core.datasets.lab.dataset import Lab

MAX_VOTERS = 5000


@dataclass(frozen=True)
class Question:
    dataset: Lab
    subject: str  # the same for as long as the votes are about the same thing
    run: Path | None = None  # once the host shows an answer, which closes the vote
    votes: dict[str, dict[str, str]] = field(default_factory=dict)  # by voter and factor

    def tally(self, factor: str) -> Counter[str]:
        return Counter(vote[factor] for vote in list(self.votes.values()) if factor in vote)


class Board:
    def __init__(self) -> None:
        self.question: Question | None = None
        self._changing = threading.Lock()

    def put(self, dataset: Lab, run: Path | None = None) -> Question:
        """Another experiment starts with no votes, and so does one that is asked again."""
        subject = f"{dataset.subject} {dataset.experiment.model_dump_json()}"
        with self._changing:
            asked = self.question
            if asked and asked.subject == subject and (run or not asked.run):
                self.question = replace(asked, run=run)
            else:
                self.question = Question(dataset, subject, run)
            return self.question

    def vote(self, subject: str, voter: str, factor: str, guess: str | None) -> None:
        """A vote that arrives after its question has closed or changed is dropped."""
        with self._changing:
            asked = self.question
            if not asked or asked.subject != subject or asked.run:
                return
            if voter in asked.votes or len(asked.votes) < MAX_VOTERS:
                mine = asked.votes.pop(voter, {}) | {factor: guess}
                if kept := {name: latent for name, latent in mine.items() if latent}:
                    asked.votes[voter] = kept


@st.cache_resource(show_spinner=False)
def board() -> Board:
    return Board()


def voter() -> str:
    """It goes into the URL with the first vote, so that a reload does not vote twice."""
    given = st.query_params.get("voter", "")[:16]
    name: str = st.session_state.setdefault("voter", given or secrets.token_hex(6))
    return name
