"""The simple genetic algorithm, from DEAP's own parts."""

import random
from collections import Counter
from itertools import islice

import numpy as np
from deap import algorithms, base, tools

SETTINGS = [(100, 30, 0.5), (10, 10, 0.5), (10, 10, 0.3)]  # population, bits, crossover rate
MUTATION = 0.03


class Fitness(base.Fitness):
    weights = (1.0,)


class Bits(list):
    def __init__(self, bits):
        super().__init__(map(int, bits))
        self.fitness = Fitness()

    def __str__(self):
        return "".join(map(str, self))

    def __deepcopy__(self, memo):
        return Bits(self)


def polynomial(bits):
    """The survey does not give its polynomial. This one is (x / largest x) to the tenth power."""
    return (int(str(bits), 2) / (2 ** len(bits) - 1)) ** 10


def generations(size, length, crossover, mutation, seed):
    """Yield one evaluated population after another."""
    random.seed(seed)
    toolbox = base.Toolbox()
    toolbox.register("mate", tools.cxOnePoint)
    toolbox.register("mutate", tools.mutFlipBit, indpb=mutation)
    population = [Bits(random.choices("01", k=length)) for _ in range(size)]
    while True:
        for bits in population:
            bits.fitness.values = (polynomial(bits),)
        yield population
        population = algorithms.varAnd(tools.selRoulette(population, size), toolbox, crossover, 1)


def mean_fitnesses(setting, seed):
    """Return the population's mean fitness in each generation from 0 to 50."""
    populations = islice(generations(*setting, MUTATION, seed), 51)
    return [np.mean([bits.fitness.values[0] for bits in each]) for each in populations]


def roulette_table(spins):
    """Return (string, fitness, its share, its share of DEAP's spins) for the survey's strings."""
    population = [Bits(text) for text in ("01101", "11000", "01000", "10011")]
    squares = [int(str(bits), 2) ** 2 for bits in population]
    for bits, square in zip(population, squares):
        bits.fitness.values = (square,)
    random.seed(0)
    won = Counter(map(str, tools.selRoulette(population, spins)))
    return [
        (str(bits), square, 100 * square / sum(squares), 100 * won[str(bits)] / spins)
        for bits, square in zip(population, squares)
    ]


def run(lab):
    header = ["string", "fitness", "share (%)", "of 20,000 spins (%)"]
    lab.table("roulette", "The roulette wheel", header, roulette_table(20_000))
    rows = []
    with lab.figure("simple_ga") as figure:
        ax = figure.subplots()
        for setting in SETTINGS:
            curves = np.array([mean_fitnesses(setting, seed) for seed in lab.seeds(20)])
            mean, wobble = curves.mean(axis=0), curves[:, 25:].std(axis=1).mean()
            rows.append([*setting, mean[7], mean[25:].mean(), wobble])
            label = "population {}, {} bits, crossover {}".format(*setting)
            (line,) = ax.plot(mean, label=label)
            ax.plot(curves[0], color=line.get_color(), alpha=0.4, linewidth=0.7)
        ax.set(xlabel="generation", ylabel="mean fitness", title="Mean of seeds; thin: one run")
        ax.legend()
    header = ["population", "bits", "crossover", "mean fitness at 7", "from 25 to 50", "its swing"]
    lab.table("simple_ga", "The polynomial", header, rows)
