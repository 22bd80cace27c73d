"""Holland's schemata, such as "10**11", and the schema theorem."""

from itertools import islice

import numpy as np

from experiments.survey.simple_ga import generations

SIZE, LENGTH, CROSSOVER, MUTATION = 100, 10, 0.5, 0.01


def order(schema):
    return len(schema) - schema.count("*")


def defining_length(schema):
    return max(len(schema.strip("*")) - 1, 0)


def matches(schema, bits):
    return all(symbol in ("*", str(bit)) for symbol, bit in zip(schema, bits, strict=True))


def bound(schema, population, crossover, mutation):
    """Return the theorem's least expected number of matches in the next generation."""
    fitness = np.array([bits.fitness.values[0] for bits in population])
    selected = fitness[[matches(schema, bits) for bits in population]].sum() / fitness.mean()
    broken = crossover * defining_length(schema) / (len(schema) - 1) + order(schema) * mutation
    return selected * (1 - broken)


def run(lab):
    schemata, rows = ["11********", "1********1", "10********"], []

    def counts(seed):
        return [
            [
                (sum(matches(s, bits) for bits in each), bound(s, each, CROSSOVER, MUTATION))
                for s in schemata
            ]
            for each in islice(generations(SIZE, LENGTH, CROSSOVER, MUTATION, seed), 11)
        ]

    means = np.mean([counts(seed) for seed in lab.seeds(50)], axis=0)  # (generations, schemata, 2)
    with lab.figure("schemata") as figure:
        ax = figure.subplots()
        for schema, (seen, least) in zip(schemata, means.transpose(1, 2, 0)):
            (line,) = ax.plot(seen, marker="o", label=schema)
            ax.plot(range(1, len(seen)), least[:-1], "--", color=line.get_color())
            shape = [f"`{schema}`", order(schema), defining_length(schema)]
            rows.append([*shape, seen[0], seen[1], least[0], seen[10], least[9]])
        ax.set(xlabel="generation", ylabel="matching strings", title="Observed; dashed: the bound")
        figure.legend(
            loc="outside lower center", ncols=3, frameon=False, prop={"family": "monospace"}
        )
    header = ["schema", "order", "length", "count at 0", "at 1", "bound", "at 10", "bound"]
    lab.table("schemata", "The schema theorem", header, rows)
