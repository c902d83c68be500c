"""One package writes each table. The others call its functions."""

import pytest

from tests.support.table_writes import COMPUTED, PACKAGE, find_writes, tables_of


def test_one_package_writes_each_table(rt):
    tables = tables_of(rt.db)
    writes = find_writes(PACKAGE, tables)
    problems = [f"{w.place} writes to {COMPUTED}" for w in writes if w.table == COMPUTED]
    for table in sorted(tables):
        own = [write for write in writes if write.table == table]
        packages = {write.package for write in own}
        if len(packages) != 1:
            places = "".join(f"\n    {write.place}" for write in own)
            problems.append(f"{table} is written by {len(packages)} packages{places}")
    assert not problems, "\n" + "\n".join(problems)


@pytest.fixture
def found(tmp_path):
    def find(files):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)
        writes = find_writes(tmp_path, {"cats": False, "dogs": False, "days": True})
        return {(write.table, write.package) for write in writes}

    return find


@pytest.mark.parametrize("template", ["a.sql", "a.py"])
@pytest.mark.parametrize(
    ("statement", "tables"),
    [
        ("insert into cats(name) select name from dogs on conflict do update set a = 1", "cats"),
        ('UPDATE ONLY public."cats" AS c\nSET a = 1', "cats"),
        ("with gone as (delete\n from cats returning *) update dogs d set a = 1", "cats dogs"),
        ("merge into cats using dogs on true when matched then update set a = 1", "cats"),
        ("copy cats (a, b) from stdin", "cats"),
        ("truncate table cats, dogs", "cats dogs"),
        ("drop table if exists days_2027_01", "days"),
        ("select from cats for update of cats skip locked", ""),
        ("copy cats to stdout", ""),
        ("create trigger t after update of a on cats", ""),
        ("insert into staged select * from cats", ""),
    ],
)
def test_each_kind_of_write_is_found_and_no_read(found, template, statement, tables):
    text = f"run({statement!r})" if template == "a.py" else statement
    assert found({f"pets/{template}": text}) == {(table, "pets") for table in tables.split()}


@pytest.mark.parametrize(
    ("source", "table"),
    [
        ('run("delete from " "cats")', "cats"),
        ('run("update " + "cats" + " set a = 1")', "cats"),
        ('run(f"update cats {changes}")', "cats"),
        ('T = "cats"\ndef f(): run(f"delete from {T}")', "cats"),
        ('def f():\n t = "cats"\n run(f"delete from {t}")', "cats"),
        ('run(sql.SQL("truncate {}").format(sql.Identifier("cats")))', "cats"),
        ('run(f"truncate days_{month}")', "days"),
        ('run(f"truncate cats_{month}")', COMPUTED),
        ('for t in ("cats", "dogs"): run(f"delete from {t}")', COMPUTED),
        ('t = "cats"\nt = other()\nrun(f"update {t} set a = 1")', COMPUTED),
        ('run("insert into " + name())', COMPUTED),
        ('run("delete from %s" % name)', COMPUTED),
        ('run(" ".join(["delete from", name]))', COMPUTED),
        ('run(f"copy {a.table} ({columns}) from stdin")', COMPUTED),
        ('Q = "delete from {table}"\nrun(Q.format(table=name))', COMPUTED),
        ('run(sql.SQL("delete from {}").format(sql.Identifier(name)))', COMPUTED),
        ('def f(t):\n t = other(t)\n run(f"delete from {t}")\nf("cats")', COMPUTED),
        ('def never_called(t): run(f"delete from {t}")', COMPUTED),
    ],
)
def test_a_name_that_is_put_together_is_worked_out_or_reported(found, source, table):
    assert found({"pets/a.py": source}) == {(table, "pets")}


@pytest.mark.parametrize(
    "statement", ["format('delete from %I', t)", "'update ' || quote_ident(t) || ' set a = 1'"]
)
def test_a_name_that_a_stored_function_computes_is_reported(found, statement):
    assert found({"pets/a.sql": f"execute {statement};"}) == {(COMPUTED, "pets")}


@pytest.mark.parametrize(
    ("call", "table"),
    [
        ('prune(run, "cats")', "cats"),
        ('tools.prune(run, table="cats")', "cats"),
        ('from tools import prune as p\np(run, "cats")', "cats"),
        ('def outer(name): prune(run, name)\nouter("cats")', "cats"),
        ("for name in names: prune(run, name)", COMPUTED),
        ("prune(*arguments)", COMPUTED),
        ("later = partial(prune, run)", COMPUTED),
    ],
)
def test_a_function_that_takes_the_name_writes_for_its_caller(found, call, table):
    helper = 'def prune(run, table): run(f"delete from {table}")'
    assert found({"tools/a.py": helper, "pets/a.py": call}) == {(table, "pets")}


def test_each_platform_is_a_package_and_migrations_and_prose_do_not_count(found):
    write = "delete from cats"
    files = {
        "platforms/youtube/videos/a.sql": write,
        "platforms/instagram/a.sql": write,
        "platforms/a.sql": write,
        "core/migrations/0001.sql": write,
        "pets/a.sql": f"-- {write}",
        "pets/a.py": f'"""{write}"""\n# {write}\nsay(f"Could not update {{name}}.")',
    }
    packages = {package for _, package in found(files)}
    assert packages == {"platforms", "platforms/youtube", "platforms/instagram"}
