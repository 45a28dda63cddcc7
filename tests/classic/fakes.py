"""Stand-ins that find two texts as alike as their sets of characters."""

import numpy as np


class LetterEmbedder:
    name = "letters"

    def embed(self, articles):
        for article in articles:
            vector = np.zeros(509)
            vector[[ord(letter) % 509 for letter in article.title + article.content]] = 1
            article.embedding = (vector / np.linalg.norm(vector)).astype(np.float16).tobytes()


class LetterModel:
    name = "letters"

    def score(self, pairs):
        return [len(set(a) & set(b)) / len(set(a) | set(b)) for a, b in pairs]


class DictStore(dict):
    def load(self):
        return sorted(item for item in self.items() if item[1] is not None)

    def write(self, changes):
        self.update(changes)
