"""What CPack makes. Each package is unpacked into a folder; none is installed."""

import re
import shutil

from projects import ProjectTest, main


class Packages(ProjectTest):
    def check_depends(self, deb):
        depends = self.call("dpkg-deb", "--field", deb, "Depends")
        packages = {each.split()[0] for each in depends.split(",")}
        self.assertEqual([each for each in packages if each.endswith("-dev")], [])
        files = self.call("dpkg-query", "--listfiles", *packages)
        programs = [*self.prefix.glob("bin/*"), *self.prefix.glob("libexec/ptxkit/*")]
        needed = re.findall(r"Shared library: \[(.*)\]", self.call("readelf", "--dynamic", *programs, LC_ALL="C"))
        self.assertIn("libc.so.6", needed)
        for library in set(needed):
            self.assertIn(f"/{library}\n", files, depends)

    def test_each_package_lints_and_builds_saxpy(self):
        self.follow_the_manual("cpack")
        packages = self.folder / "checkout/packages"

        (deb,) = packages.glob("ptxkit_*.deb")
        self.call("dpkg-deb", "-x", deb, "root")
        (self.folder / "root/usr").rename(self.prefix)
        self.check_depends(deb)
        self.check_prefix()

        shutil.rmtree(self.build)
        (archive,) = packages.glob("ptxkit-*.tar.gz")
        self.call("tar", "-xf", archive)
        (self.folder / archive.name.removesuffix(".tar.gz")).rename(self.prefix)
        self.check_prefix()


if __name__ == "__main__":
    main(needs=["dpkg-deb", "dpkg-shlibdeps", "file"])
