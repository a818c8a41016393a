"""The baselines of benchmarks/plv.py. Each reads the words of the raw sentence and nothing else."""

import re
from collections import Counter
from functools import partial

import torch
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from torch import nn

import nesy

LENGTH = 48  # words kept of a sentence


def bag_of_words(vectoriser, classifier, train, test, task):
    features = vectoriser.fit_transform([row.sentence for row in train]).toarray()
    classifier.fit(features, [getattr(row, task) for row in train])
    return classifier.predict(vectoriser.transform([row.sentence for row in test]).toarray())


def logistic_regression(train, test, task, seed):
    classifier = LogisticRegression(C=10, class_weight="balanced", max_iter=1000)
    return bag_of_words(TfidfVectorizer(sublinear_tf=True), classifier, train, test, task)


def tsetlin_machine(train, test, task, seed):
    """It picks its own size, T and s, which validated better than the paper's 650, 600 and 25."""
    classifier = nesy.TsetlinClassifier(class_weight="balanced", random_state=seed)
    return bag_of_words(CountVectorizer(binary=True, min_df=3), classifier, train, test, task)


class LSTM(nn.Module):
    """As in the paper: 100 embedding dimensions, spatial dropout and 100 memory units."""

    def __init__(self, vocabulary):
        super().__init__()
        self.embed = nn.Embedding(vocabulary, 100, padding_idx=0)
        self.drop = nn.Dropout1d(0.3)
        self.lstm = nn.LSTM(100, 100, batch_first=True)
        self.out = nn.Linear(100, 2)

    def forward(self, words):
        states = self.lstm(self.drop(self.embed(words).mT).mT)[0]  # [batch, words, units]
        return self.out(states.amax(dim=1))


class CNN(nn.Module):
    """As in the paper: 32 embedding dimensions, and one convolution with max pooling."""

    def __init__(self, vocabulary):
        super().__init__()
        self.embed = nn.Embedding(vocabulary, 32, padding_idx=0)
        self.layers = nn.Sequential(nn.Dropout(0.3), nn.Conv1d(32, 64, 3, padding=1), nn.ReLU())
        self.out = nn.Linear(64, 2)

    def forward(self, words):
        return self.out(self.layers(self.embed(words).mT).amax(dim=2))


def tokens(row):
    return re.findall(r"\w+", row.sentence.lower())[:LENGTH]


def network(make, train, test, task, seed, epochs=8):
    """Train on 85% of the rows, and predict with the epoch that is best on the rest."""
    torch.manual_seed(seed)
    counts = Counter(word for row in train for word in tokens(row))
    index = {word: i for i, word in enumerate((w for w, n in counts.items() if n > 1), start=2)}

    def encode(rows):
        coded = [torch.tensor([index.get(word, 1) for word in tokens(row)]) for row in rows]
        return nn.utils.rnn.pad_sequence(coded, batch_first=True)

    words, labels = encode(train), torch.tensor([int(getattr(row, task)) for row in train])
    held, used = torch.randperm(len(train)).tensor_split([int(0.15 * len(train))])
    model = make(len(index) + 2)
    nn.init.normal_(model.embed.weight[1:], std=0.1)
    optimiser = torch.optim.Adam(model.parameters(), lr=5e-3)
    loss = nn.CrossEntropyLoss(weight=1 / labels.bincount())
    best, predictions = -1, None
    for _ in range(epochs):
        model.train()
        for batch in used[torch.randperm(len(used))].split(32):
            optimiser.zero_grad()
            loss(model(words[batch]), labels[batch]).backward()
            optimiser.step()
        model.eval()
        with torch.no_grad():
            score = f1_score(labels[held], model(words[held]).argmax(dim=1), average="macro")
            if score > best:
                best, predictions = score, model(encode(test)).argmax(dim=1).bool().tolist()
    return predictions


BASELINES = {
    "TF-IDF, logistic regression": logistic_regression,
    "Vanilla Tsetlin machine": tsetlin_machine,
    "LSTM": partial(network, LSTM),
    "CNN": partial(network, CNN),
}
