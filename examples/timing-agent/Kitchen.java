/** It knows nothing of the agent. */
public class Kitchen {
  static void boil() throws InterruptedException {
    Thread.sleep(50);
  }

  static void pour() throws InterruptedException {
    Thread.sleep(5);
  }

  public static void main(String[] args) throws InterruptedException {
    boil();
    for (int cup = 0; cup < 3; cup++) pour();
  }
}
