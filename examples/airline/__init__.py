"""A support agent for an airline. `examples.airline.app:support` is the Domain to run or serve."""
