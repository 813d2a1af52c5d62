"""Unmodified az, Bicep and Terraform deploy ARM templates."""

import json
import shutil

import pytest
from support import ROOT, need, run, run_exec, terraform_step

TEMPLATES = ROOT / "clients/arm-templates"
GROUP = "az group create -n g -l eastus -o none"
DEPLOY = "-g g -n d -f cluster.json -p @cluster.parameters.json"

CONFIGURATION = """
provider "azurerm" {
  features {}
}
resource "azurerm_resource_group" "this" {
  name     = "g"
  location = "eastus"
}
resource "azurerm_resource_group_template_deployment" "this" {
  name                = "d"
  resource_group_name = azurerm_resource_group.this.name
  deployment_mode     = "Complete"
  template_content    = file("template.json")
  parameters_content = jsonencode({
    name = { value = "demo" }, size = { value = "Standard_NC24ads_A100_v4" }, profiles = { value = ["MIG1g"] }
  })
}
output "fqdn" {
  value = jsondecode(azurerm_resource_group_template_deployment.this.output_content).fqdn.value
}
"""

# Bicep evaluates a parameter file itself, with Resource Manager's own library of functions.
EXPRESSIONS = """
map(range(0, 18), n => uniqueString(take('abcdéfghijklmnopq', n), 'x'))
[uniqueString(''), uniqueString('a'), guid('a', 'b'), guid('é')]
format('{0}{{{1}}}{2:D3}{2:0000}{3}', 'a', true, 7, null)
[string(true), string(-3), string([1, 'a']), string({a: {b: null}})]
[int('-12'), bool('TRUE'), bool(0), 7 / 2, -7 % 3, 4611686018427387904 + 1, min(3, 1), max([3, 9])]
['a' < 'b', 'a' < 'B', 'A' < 'a', 'b' >= 'a', 2 <= 2, 'a' == 'A', [1] == [1], {a: 1} == {A: 1}]
[startsWith('Abc', 'aB'), endsWith('Abc', 'C'), contains('Abc', 'a'), contains({A: 1}, 'a'), contains(['A'], 'a')]
[indexOf('éAbab', 'ab'), lastIndexOf('aXax', 'X'), indexOf('a', 'z'), indexOf([1, 2, 1], 1), lastIndexOf([1, 2, 1], 1)]
[split('a,b;;c,', [',', ';']), split('', ','), split('a--b', '--'), join(['a', 'b'], '-'), replace('aAa', 'a', '')]
[substring('héllo', 1, 3), substring('abc', 3), padLeft(7, 3, '0'), trim(' a '), toUpper('a'), length('é')]
[take('abc', 9), take([1, 2], -1), skip('abc', 1), skip([1, 2], 5), first('abc'), last([1, 2]), first([]), last('')]
[base64('é'), base64ToString('w6k='), base64ToJson('eyJhIjoxfQ=='), uriComponent('a b/é'), uriComponentToString('a%20b')]
[dataUri('a'), uri('https://a.b/c/d', 'e'), uri('https://a.b', 'e'), uri('https://a.b/c/', 'e'), json('[1.5, null]')]
[union([1, 2, 2], [3, 1]), union({a: {b: 1}, c: [1]}, {A: {d: 2}, c: [2]}), shallowMerge([{a: {b: 1}}, {a: {c: 2}}])]
[intersection([1, 2, 2], [2, 3]), intersection({a: 1, b: 2}, {a: 1, b: 3}), flatten([[1], [], [2]]), concat([1], [2])]
[items({b: 1, a: 2, C: 3}), objectKeys({b: 1, a: 2}), array('a'), empty({}), empty(null), json('null') ?? 'a']
[filter(range(1, 5), (n, i) => n % 2 == 1 && i > 0), reduce(range(1, 4), 0, (sum, n) => sum + n)]
[sort([3, 1, 2, 5, 4], (a, b) => a > b), groupBy(['ab', 'ac', 'b'], s => first(s)), mapValues({a: 1}, n => n + 1)]
[toObject([1, 2], n => 'k${n}'), json('{"a": null}').?a.?b, json('[1]')[?3], {...{a: 1}, b: 2}]
[parseCidr('10.1.2.3/20'), cidrHost('10.1.0.0/24', 0), cidrSubnet('10.1.0.0/16', 20, 3)]
""".strip().splitlines()


def shell(*commands, cwd=TEMPLATES):
    need("az")
    return run_exec("sh", "-ec", "\n".join(commands), cwd=cwd)


def test_az_deploys_a_template_with_comments_and_shows_why_a_pool_is_refused():
    result = shell(
        GROUP,
        f"az deployment group create {DEPLOY} --query properties.outputs.fqdn.value -o tsv",
        f"! az deployment group create {DEPLOY} -p name=other size=Standard_NC4as_T4_v3",
        'curl -fsS "$DRYPOOL_URL/_drypool/pools"',
    )
    fqdn, pools = result.stdout.split("\n", 1)
    assert fqdn.endswith(".azmk8s.io")
    assert sorted(pool["name"] for pool in json.loads(pools)["pools"]) == [
        "mig1g",
        "mig3g",
        "system",
        "system",
    ]
    assert "DeploymentFailed" in result.stderr and "aks.mig.unsupported-size" in result.stderr


@pytest.mark.slow
@pytest.mark.parametrize("program", ["az", "az-current"])
def test_az_previews_lists_and_deletes(program):
    deployment = f"{need(program)} deployment"
    result = shell(
        GROUP,
        f"{deployment} group what-if {DEPLOY}",
        f"{deployment} group create {DEPLOY} -o none",
        f'{deployment} group what-if {DEPLOY} -p \'profiles=["MIG1g", "MIG2g"]\'',
        f"{deployment} operation group list -g g -n d --query '[].properties.targetResource.resourceName' -o tsv",
        f"{deployment} group delete -g g -n d",
        f"{deployment} group list -g g",
    )
    assert "3 to create" in result.stdout and "1 to create, 2 no change" in result.stdout
    assert result.stdout.endswith("demo\ndemo/mig1g\ndemo/mig3g\n[]\n")


@pytest.mark.slow
def test_terraform_applies_plans_nothing_and_destroys(tmp_path):
    root = tmp_path / "root"
    root.mkdir()
    (root / "main.tf").write_text(CONFIGURATION)
    # The provider takes strict JSON only.
    lines = (TEMPLATES / "cluster.json").read_text().splitlines()
    (root / "template.json").write_text("".join(line for line in lines if not line.lstrip().startswith("//")))
    terraform_step(root, "init")
    assert ".azmk8s.io" in terraform_step(root, "apply -auto-approve")
    terraform_step(root, "plan -detailed-exitcode")
    terraform_step(root, "destroy -auto-approve", "--fail-on-leak")


@pytest.mark.slow
def test_bicep_modules_deploy_into_a_new_group(tmp_path):
    need("bicep")
    result = shell(
        "az deployment sub create -l eastus -f main.bicep --query properties.outputs.nodes.value",
        cwd=shutil.copytree(TEMPLATES, tmp_path / "templates"),
    )
    assert json.loads(result.stdout) == {"mig": 1, "infer": 2}
    assert "not imitated" not in result.stderr


@pytest.mark.slow
def test_functions_give_what_biceps_own_evaluator_gives(tmp_path):
    numbered = list(enumerate(EXPRESSIONS))
    (tmp_path / "outputs.bicep").write_text(
        "targetScope = 'subscription'\n" + "".join(f"output v{n} array = [{text}]\n" for n, text in numbered)
    )
    (tmp_path / "inputs.bicep").write_text("".join(f"param v{n} array\n" for n, _ in numbered))
    (tmp_path / "inputs.bicepparam").write_text(
        "using 'inputs.bicep'\n" + "".join(f"param v{n} = [{text}]\n" for n, text in numbered)
    )
    run(need("bicep"), "build-params", "inputs.bicepparam", "--outfile", "expected.json", cwd=tmp_path)
    result = shell(
        "az deployment sub create -l eastus -f outputs.bicep --query properties.outputs", cwd=tmp_path
    )

    expected, got = (
        json.loads((tmp_path / "expected.json").read_text())["parameters"],
        json.loads(result.stdout),
    )
    assert [got[f"v{n}"]["value"] for n, _ in numbered] == [expected[f"v{n}"]["value"] for n, _ in numbered]
