// Node runs this during the build, in its scratch folder. Only Pyodide's own Python can write its bytecode.
import { loadPyodide } from "./pyodide/pyodide.mjs";

try {
  const pyodide = await loadPyodide({ env: { PYTHONHASHSEED: "0" } });
  pyodide.mountNodeFS("/build", process.cwd());
  pyodide.runPython(`
import sys
sys.path += ["/build/libraries", "/build/sympy", "/build/own"]
sys.dont_write_bytecode = False
from gdviz.site.prepare import prepare
prepare("/build")
`);
} catch (error) {
  console.error(error.message);
  process.exit(1);
}
