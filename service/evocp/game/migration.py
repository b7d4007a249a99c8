"""Opening older tables. They keep their own stats and evolutions, and gain what they lack.

Format 1 lacks costumes, prices, requirements and form changes. Format 2 lacks the evolutions that a
trade makes free, and a form's own price for purifying. Those come from the known tables.
"""

from dataclasses import replace

from evocp.game.forms import Branch, Form, Way

# Until format 3, these were only labels of their species. They differ in the price of purifying.
_PRICED_APART = ("Lugia (S)", "Ho-Oh (S)")


def migrate_format_1(
    forms: list[Form], rows: list[list[str]], known_forms: list[Form], known_branches: list[Branch]
) -> tuple[list[Form], list[Branch]]:
    """The same tables in format 2, from which their version is derived."""
    own_names = {form.name for form in forms}
    present = own_names.union(_PRICED_APART)
    known = {form.name: form for form in known_forms}
    absent = [form for form in known_forms if form.name not in present]

    migrated = []
    for form in forms:
        if twin := known.get(form.name):
            form = replace(
                form, purify_stardust=twin.purify_stardust, purify_candy=twin.purify_candy
            )
        # Format 1 has a costume, or a form that only costs more to evolve, as a label of another.
        apart = [one for one in absent if one.dex == form.dex and one.labels[-1] in form.labels]
        taken = {label for one in apart for label in one.labels}
        kept = tuple(label for label in form.labels if label not in taken)
        migrated.append(replace(form, labels=kept or form.labels))
        migrated += [replace(form, name=one.name, labels=one.labels) for one in apart if kept]

    by_ends = {(branch.source, branch.target): branch for branch in known_branches}
    branches = []
    for source, target, condition in rows:
        branch = by_ends.get((source, target)) or Branch(source, target)
        if condition == "mega":
            branches.append(replace(branch, way=Way.MEGA, candy=0))
        else:
            branches.append(replace(branch, condition=condition))
    names = {form.name for form in migrated}
    for branch in known_branches:
        is_new = branch.way is Way.FORM_CHANGE or branch.source not in own_names
        if is_new and {branch.source, branch.target} <= names:
            branches.append(branch)
    return migrated, branches


def migrate_format_2(
    forms: list[Form], branches: list[Branch], known_forms: list[Form], known_branches: list[Branch]
) -> tuple[list[Form], list[Branch]]:
    apart = {form.dex: form for form in known_forms if form.name in _PRICED_APART}
    migrated = []
    for form in forms:
        if (one := apart.get(form.dex)) and one.labels[0] in form.labels[1:]:
            kept = tuple(label for label in form.labels if label not in one.labels)
            migrated.append(replace(form, labels=kept))
            migrated.append(
                replace(one, attack=form.attack, defense=form.defense, stamina=form.stamina)
            )
        else:
            migrated.append(form)

    free = {(one.source, one.target) for one in known_branches if one.free_if_traded}
    branches = [replace(one, free_if_traded=(one.source, one.target) in free) for one in branches]
    return migrated, branches
