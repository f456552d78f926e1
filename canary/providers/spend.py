"""What a run has spent, and the budget that stops it."""

from canary.diagnostics import UnavailableError


class BudgetExhaustedError(UnavailableError):
    """A call that was not started."""


class Spend:
    """Shared by every provider and judge of a run. Calls already under way may take it past the budget."""

    def __init__(self, budget_usd: float | None = None) -> None:
        self.budget_usd = budget_usd
        self.spent = 0.0
        self.unpriced: set[str] = set()
        """The providers that answered at an unknown cost, which the budget cannot count."""

    @property
    def exhausted(self) -> bool:
        # Rounded, since ten calls of $0.10 add up to just under $1 in binary.
        return self.budget_usd is not None and round(self.spent, 12) >= self.budget_usd

    def add(self, cost_usd: float | None, provider: str) -> None:
        if cost_usd is None:
            self.unpriced.add(provider)
        else:
            self.spent += cost_usd

    def refuse_if_exhausted(self) -> None:
        if self.exhausted:
            raise BudgetExhaustedError(
                f"not run: the budget of ${self.budget_usd:g} is spent", hint="raise --budget, or select fewer cases"
            )
