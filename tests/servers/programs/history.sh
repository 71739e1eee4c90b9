set -e
export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_SYSTEM=/dev/null
export GIT_{AUTHOR,COMMITTER}_{NAME=Tester,EMAIL=tester@example.org,DATE=2020-01-01T00:00:00Z}
git init --quiet --initial-branch=main origin
cd origin
for number in 1 2 3; do
    seq $((number * 2000)) | split --lines=100 - part-
    git add .
    git commit --quiet --message="Commit $number"
done
git gc --quiet
git clone --quiet --no-local . ../copy
cd ../copy
git fsck --strict
git log --format='%H %s' --shortstat
git grep --threads=4 --count 5999
echo finished
