"""Reading prose in English and Japanese: its sentences, their words and the facts that they state."""
