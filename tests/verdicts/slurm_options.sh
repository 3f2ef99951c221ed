#!/bin/sh
# A site that demands a time limit accepts the array and the merging job. sbatch is a stand-in.
set -u
work=$(mktemp -d) && trap 'rm -rf "$work"' EXIT
mkdir "$work/run" && cd "$work/run" || exit 2
mkdir fake
cat > fake/sbatch <<'C'
#!/bin/sh
case "$*" in *" --time="*) echo 41 ;; *) echo "sbatch: error: a time limit is required" >&2; exit 1 ;; esac
C
chmod +x fake/sbatch
PATH=$PWD/fake:$PATH conzz-fuzz --slurm 4 --time 1h -o "$work/out" -- /bin/true || exit 1
