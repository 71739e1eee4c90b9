"""After each change to a site, the server sees what a native process sees. See changes.c."""

import pytest
from support.driver import DEFAULT
from support.file_systems import NAMESPACES, needs_namespaces, reports_changes

# Old dates make every later change show, however coarse the clock is.
SITE = """
mkdir folder spare
printf first >folder/page; printf other >folder/other; printf spare >spare/page
ln -s page folder/link; ln -s missing folder/dangling; ln -s folder current
touch -d @1000000 folder/page folder
"""
REWRITE = "printf again 1<>folder/page"
RENAME_OVER = "printf newer >new; mv new folder/page"

CHANGES = {
    "rewrite": [REWRITE, "printf third 1<>folder/page"],
    "rewrite_and_restore_date": [f"{REWRITE}; touch -d @1000000 folder/page"],
    "append": ["printf more >>folder/page"],
    "truncate": ["truncate -s 2 folder/page", ": >folder/page", "truncate -s 9000 folder/page"],
    "allocate": ["fallocate -l 9000 folder/page"],
    "set_date": ["touch -m -d @2000000 folder/page", "touch folder/page"],
    "rename_over": [RENAME_OVER, REWRITE, RENAME_OVER],
    "rename_away_and_back": ["mv folder/page away", "printf away >away; mv away folder/page"],
    "remove": ["rm folder/page", "printf reborn >folder/page"],
    "remove_and_create": ["rm folder/page; printf first >folder/page"],
    "file_becomes_folder": ["rm folder/page; mkdir folder/page"],
    "file_becomes_link": ["ln -sf other folder/page", "printf changed >folder/other"],
    "forbid_file": ["chmod 000 folder/page", "chmod 444 folder/page"],
    "forbid_folder": ["chmod 000 folder", "chmod 755 folder", "chmod 600 folder"],
    "replace_folder": ["mv folder old; mv spare folder", REWRITE],
    "remove_folder": ["rm -r folder", "touch folder", "rm folder; mv spare folder"],
    "replace_site": ["site=$PWD; cd ..; mv $site $site.old; mkdir $site"],
    "swap_link_to_file": ["ln -s other new; mv -T new folder/link", "printf x >folder/other"],
    "swap_link_to_folder": ["ln -s spare new; mv -T new current", "printf x >spare/page"],
    "swap_link_behind_link": [
        "ln -s folder middle; ln -sfn $PWD/middle current; touch folder",
        "ln -s spare new; mv -T new middle",
    ],
    "link_loop": ["ln -sfn link folder/link"],
    "hard_link": [
        "ln folder/page spare/alias",
        "printf through >spare/alias",
        "chmod 000 spare/alias",
        "rm -f spare/alias",
    ],
    "missing_file_appears": ["printf here >folder/missing", "rm folder/missing"],
    "missing_file_is_moved_in": ["mv spare/page folder/missing"],
    "missing_file_is_linked_in": ["ln spare/page folder/missing"],
    "missing_folder_appears": ["mkdir absent; touch folder", "printf here >absent/page"],
    "missing_folder_is_moved_in": ["mv spare absent"],
    "missing_folder_is_a_link": ["ln -s spare absent"],
    "missing_folder_is_a_file": ["touch absent"],
}
MOUNTS = {
    "over_folder": ["mount -t tmpfs none folder", "printf x >folder/page", "umount -l folder"],
    "over_file": ["mount --bind spare/page folder/page", "umount -l folder/page"],
    "over_site": ["mount -t tmpfs none ."],
    "moved": ["mount --bind spare spare; touch folder", "mount --no-mtab --move spare folder"],
    "change_through_other_mount": [f"mount --bind folder spare; {REWRITE}", "rm spare/page"],
}

ON_TMPFS = f"mount -t tmpfs none .; cd $PWD; {SITE}"
ON_OVERLAY = f"""
mkdir $PWD.layers; mount -t tmpfs none $PWD.layers; site=$PWD
cd $site.layers; mkdir lower upper work; (cd lower; {SITE})
mount -t overlay none -o lowerdir=lower,upperdir=upper,workdir=work,userxattr $site
"""
WITHOUT_PROC = f"mount -t tmpfs none /proc; {SITE}"


def limited(limit, value):
    """The limit is lowered only in the new user namespace."""
    return [*NAMESPACES, "sh", "-c", f'echo {value} >/proc/sys/user/{limit} && exec "$@"', "sh"]


def script(site, *changes):
    return [word for steps in changes for word in ("", site, *steps)]


def expect_saved(outcome, vouched):
    """Every site's warm-up took the fast path."""
    if not outcome.setup.engine:
        return
    for counter in ("opens_saved", "stats_saved", "misses_saved")[: 3 if vouched else 1]:
        rises = outcome.growth(counter)[1::2] if outcome.setup.eager else [outcome.total(counter)]
        assert min(rises) > 0, f"{counter} rose by {rises}: {outcome.summary()}"


@pytest.mark.parametrize("change", CHANGES)
def test_change_is_seen(scenario, change):
    expect_saved(scenario("changes", (), script=script(SITE, CHANGES[change])), reports_changes())


@pytest.mark.parametrize("setup", DEFAULT, ids=str)
def test_every_change_is_seen_with_default_settings(scenario):
    outcome = scenario("changes", ["files_invalidated"], script=script(SITE, *CHANGES.values()))
    expect_saved(outcome, reports_changes())


@pytest.mark.parametrize("user", ["root"])
def test_change_of_owner_is_seen(scenario):
    steps = ["chown 1:2 folder/page", "chown -h 3:4 folder/link"]
    expect_saved(scenario("changes", (), script=script(SITE, steps)), reports_changes())


@needs_namespaces
@pytest.mark.parametrize("mount", MOUNTS)
def test_mount_is_seen(scenario, mount):
    words = script(SITE, MOUNTS[mount])
    outcome = scenario("changes_in_namespaces", (), outside=NAMESPACES, script=words)
    expect_saved(outcome, reports_changes())


@needs_namespaces
@pytest.mark.parametrize("user", ["nobody"])
@pytest.mark.parametrize(
    ("site", "outside"),
    [
        pytest.param(ON_TMPFS, NAMESPACES, id="tmpfs"),
        pytest.param(ON_OVERLAY, NAMESPACES, id="overlayfs"),
        pytest.param(WITHOUT_PROC, NAMESPACES, id="no_proc"),
        pytest.param(SITE, limited("max_inotify_watches", 0), id="no_watches"),
        pytest.param(SITE, limited("max_inotify_watches", 5), id="few_watches"),
        pytest.param(SITE, limited("max_inotify_instances", 0), id="no_inotify"),
    ],
)
def test_every_change_is_seen_elsewhere(scenario, site, outside):
    # A site that is a mount cannot be renamed.
    changes = [steps for name, steps in CHANGES.items() if name != "replace_site"]
    # umount needs /proc.
    words = script(site, *changes, MOUNTS["over_folder"][:2], MOUNTS["over_file"][:1])
    outcome = scenario("changes_in_namespaces", (), outside=outside, script=words)
    expect_saved(outcome, vouched=site == ON_TMPFS and reports_changes())
