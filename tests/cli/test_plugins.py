from pnn_deap.cli.main import main


def test_the_list_has_the_presets_that_genotypes_carry(capsys):
    assert main(["plugins", "list", "--kind", "preset"]) == 0
    lines = {line.split()[1]: line for line in capsys.readouterr().out.splitlines()}
    assert {"hybrid", "paper", "cma", "nsga2"} <= lines.keys()
    assert "It comes with weights" in lines["es_plus"]
