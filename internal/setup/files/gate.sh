# pawl begins: PROJECT
if [ -d DIR ]; then
	"$(command -v pawl || echo SELF)" -C DIR gate || exit 1
fi
# pawl ends
