"""An open vocabulary: everyday nouns that a whole photo is looked up among."""

from snoc.objects.nouns.index import NounIndex

__all__ = ["NounIndex"]
