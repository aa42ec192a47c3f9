"""FetchContent from a git URL. All is in one test, because it has to build ptxkit again."""

import shutil

from programs import ROOT
from projects import SAXPY, ProjectTest, example, main

# The names and settings of a project that ptxkit must leave alone.
BEFORE = """
enable_testing()
foreach(name ptxlint layer loader lint lexer parser tests bench)
  add_custom_target(${name})
endforeach()
get_cmake_property(names VARIABLES)
list(FILTER names INCLUDE REGEX "^CMAKE_")
foreach(name IN LISTS names)
  set(before_${name} "${${name}}")
endforeach()
"""
AFTER = """
foreach(name IN LISTS names ITEMS CMAKE_CXX_STANDARD CMAKE_RUNTIME_OUTPUT_DIRECTORY CMAKE_POSITION_INDEPENDENT_CODE)
  if(NOT "${${name}}" STREQUAL "${before_${name}}" AND NOT name MATCHES "^CMAKE_(MATCH|PROJECT_VERSION)")
    message(FATAL_ERROR "${name} has changed to ${${name}}")
  endif()
endforeach()
add_subdirectory(saxpy)
add_custom_target(linter ALL COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_FILE:ptxkit::ptxlint> tools/ptxlint)
add_dependencies(linter ptxkit::ptxlint)
"""


class Fetch(ProjectTest):
    def publish_working_tree(self):
        """Returns the URL of a new repository of the files as they are now."""
        repository = self.folder / "ptxkit.git"
        git = ["git", f"--git-dir={repository}", "-c", "user.name=test", "-c", "user.email=", "-c", "commit.gpgsign=no"]
        self.call("git", "init", "--bare", "--initial-branch=main", repository)
        self.call(*git, "--work-tree=.", "add", "--all", cwd=ROOT)
        self.call(*git, "--work-tree=.", "commit", "--no-verify", "--message=Copy", cwd=ROOT)
        return repository.as_uri()

    def test_it_lints_and_builds_saxpy_and_is_a_good_guest(self):
        fetch = example("FetchContent").replace("<url>", self.publish_working_tree()).replace("<commit>", "main")
        shutil.copytree(SAXPY, self.source / "saxpy")
        self.write_project(BEFORE, fetch, AFTER)
        self.configure("-DCMAKE_UNITY_BUILD=ON", "-DCMAKE_UNITY_BUILD_BATCH_SIZE=0", "-DCMAKE_BUILD_TYPE=")
        self.make()
        self.check_lints(self.build / "tools/ptxlint")
        self.check_runs(self.build / "saxpy/saxpy")

        for unused in ["ptxkit", "libptxkit_harness.a", "libptxkit_ptx.a", "CPackConfig.cmake"]:
            self.assertEqual([each for each in self.build.rglob(unused) if each.is_file()], [])
        self.assertIn("Total Tests: 0", self.call("ctest", "--show-only", cwd=self.build))
        self.call("cmake", "--install", self.build, "--prefix", self.prefix)
        self.assertFalse(self.prefix.exists())

        # The rest would take as long again to build, so only the plan is looked at.
        shutil.copytree(SAXPY, self.source / "kernels")
        self.write_project(BEFORE, fetch, AFTER, example("ptxkit_add_tests(kernels"), "ptxkit_lint(saxpy)")
        self.configure()
        plan = self.call("ninja", "-t", "commands", "all", cwd=self.build)
        self.assertIn("-o _deps/ptxkit-build/bin/ptxkit ", plan)
        self.assertRegex(plan, r"bin/ptxlint\"? -- .*saxpy")
        self.assertIn("ptx.kernels/saxpy.ptx", self.call("ctest", "--show-only", cwd=self.build))


if __name__ == "__main__":
    main(needs=["git"])
