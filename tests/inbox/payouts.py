"""A domain that pays through the bank at BANK_URL."""

import os

import httpx
from pydantic import BaseModel

from firmloop import Approval, Domain, NotPerformed


class Payout(BaseModel):
    cents: int


payouts = Domain("payouts", task=Payout, goal="receipt", starters="anyone")


def ask_the_bank(key: str) -> str:
    response = httpx.get(os.environ["BANK_URL"] + key, trust_env=False)
    if response.status_code == 404:
        raise NotPerformed("The bank has no such payment.")
    return response.raise_for_status().text


@payouts.effect("receipt", approval=Approval(role="finance", quorum=2), reconcile=ask_the_bank)
def pay(task: Payout, key: str) -> str:
    return httpx.post(os.environ["BANK_URL"] + key, json=task.model_dump(), trust_env=False).raise_for_status().text
