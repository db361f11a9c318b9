"""python -m benchmarks.embed_nouns: remake the embeddings of the nouns that ship with snoc.

A core takes eight minutes for the whole list. After that only new phrases take time.
"""

from snoc.objects.nouns.embeddings import save_embeddings
from snoc.objects.nouns.index import EMBEDDINGS, LIST
from snoc.objects.nouns.lists import read_phrases


def main() -> None:
    phrases = read_phrases(LIST)
    save_embeddings(EMBEDDINGS, phrases)
    print(f"{EMBEDDINGS}: {len(phrases)} phrases")


if __name__ == "__main__":
    main()
