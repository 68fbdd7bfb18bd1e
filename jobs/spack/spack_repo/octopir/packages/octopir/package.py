"""A recipe for Spack 1.0 or later. docs/cluster.md says how to use it, and how far it was tried."""

from pathlib import Path

from spack.package import conflicts, depends_on, variant, version
from spack_repo.builtin.build_systems.cmake import CMakePackage
from spack_repo.builtin.build_systems.cuda import CudaPackage

CHECKOUT = Path(__file__).resolve().parents[6]


class Octopir(CMakePackage, CudaPackage):
    """Private information retrieval for clusters."""

    git = CHECKOUT.as_uri()

    version("develop")

    variant("serve", default=True, description="Build serve, and lookups by URL")

    depends_on("c", type="build")
    depends_on("cxx", type="build")
    depends_on("cmake@3.22:", type="build")
    depends_on("pkgconfig", type="build")

    depends_on("mpi")
    depends_on("hdf5@1.10.7:1.10,1.12.1:1.14")
    depends_on("gmp+cxx")
    depends_on("ntl+shared")
    depends_on("openssl@3:")
    depends_on("cli11")
    depends_on("tomlplusplus")
    depends_on("fmt@9:")
    depends_on("nlohmann-json")
    depends_on("libarchive")
    depends_on("utf8proc+shared")
    depends_on("zlib-api")
    depends_on("iconv")
    depends_on("xxhash")
    depends_on("curl@7.80:", when="+serve")
    depends_on("libmicrohttpd@0.9.71:+https", when="+serve")
    depends_on("cuda@12:", when="+cuda")

    conflicts("cuda_arch=none", when="+cuda", msg="name the GPUs, as in cuda_arch=90")

    def cmake_args(self) -> list[str]:
        arguments = [
            self.define_from_variant("OCTOPIR_SERVE", "serve"),
            self.define_from_variant("OCTOPIR_CUDA", "cuda"),
        ]
        if self.spec.satisfies("+cuda"):
            kinds = self.spec.variants["cuda_arch"].value
            arguments.append(self.define("CMAKE_CUDA_ARCHITECTURES", kinds))
        return arguments
