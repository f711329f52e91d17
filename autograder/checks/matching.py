"""A question whose answer is a letter for each of several things, in their order."""

from string import ascii_uppercase


class Options:
    def __init__(self, texts, order):
        """`texts` are by name, and `order` has the names as they are lettered."""
        self.letter = dict(zip(order, ascii_uppercase, strict=False))
        self.text = "\n".join(f"- **{self.letter[name]}.** {texts[name]}" for name in order)

    def letters(self, names, *swapped):
        """For these names, as given by someone who takes the two `swapped` for each other."""
        taken_for = dict(zip(swapped, reversed(swapped), strict=True))
        return [self.letter[taken_for.get(name, name)] for name in names]
