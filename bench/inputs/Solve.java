// Solves formulas with Sat4j. Input A puts too many pigeons into holes; B is random, with three literals to a clause.
import java.util.Random;
import org.sat4j.core.VecInt;
import org.sat4j.minisat.SolverFactory;
import org.sat4j.specs.*;

public class Solve {
  static void addPigeons(ISolver solver, int holes) throws ContradictionException {
    for (int pigeon = 0; pigeon <= holes; pigeon++) {
      var somewhere = new VecInt();
      for (int hole = 1; hole <= holes; hole++) {
        somewhere.push(pigeon * holes + hole);
        for (int other = 0; other < pigeon; other++)
          solver.addClause(new VecInt(new int[] {-(pigeon * holes + hole), -(other * holes + hole)}));
      }
      solver.addClause(somewhere);
    }
  }

  static void addRandom(ISolver solver, int variables, Random random) throws ContradictionException {
    for (int clause = 0; clause < variables * 4.26; clause++) {
      int[] chosen = random.ints(1, variables + 1).distinct().limit(3).toArray();
      for (int place = 0; place < chosen.length; place++) chosen[place] *= random.nextBoolean() ? 1 : -1;
      solver.addClause(new VecInt(chosen));
    }
  }

  public static void main(String[] arguments) throws Exception {
    int total = 0;
    for (int round = 0; round < Integer.parseInt(arguments[1]); round++) {
      ISolver solver = SolverFactory.newDefault();
      if (arguments[0].equals("A"))
        addPigeons(solver, 6);
      else
        addRandom(solver, 120 + 6 * round, new Random(round));
      total = 2 * total + (solver.isSatisfiable() ? 1 : 0);
    }
    System.out.println("total " + total);
  }
}
