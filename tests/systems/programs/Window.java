import java.awt.*;
import java.awt.event.InputEvent;
import java.util.concurrent.CountDownLatch;
import javax.swing.*;

/** Opens a window, clicks its button with the X server's pointer, and saves what the screen then shows. */
public class Window {
  public static void main(String[] args) throws Exception {
    JButton button = new JButton("Not clicked");
    CountDownLatch clicked = new CountDownLatch(1);
    JFrame frame = new JFrame();
    SwingUtilities.invokeAndWait(() -> {
      button.addActionListener(event -> {
        button.setText("Clicked");
        button.setBackground(Color.GREEN);
        clicked.countDown();
      });
      frame.add(button, BorderLayout.NORTH);
      frame.add(new JTable(new Object[][] {{"Carafe", 17}, {"keeps Java", "warm"}}, new Object[] {"", ""}));
      frame.setUndecorated(true);
      frame.setBounds(0, 0, 240, 100);
      frame.setVisible(true);
    });
    Robot robot = new Robot();
    robot.setAutoWaitForIdle(true);
    robot.waitForIdle();
    robot.mouseMove(20, 10);
    robot.mousePress(InputEvent.BUTTON1_DOWN_MASK);
    robot.mouseRelease(InputEvent.BUTTON1_DOWN_MASK);
    clicked.await();
    robot.mouseMove(300, 200);
    var screen = robot.createScreenCapture(frame.getBounds());
    javax.imageio.ImageIO.write(screen, "png", new java.io.File(args[0]));
    System.out.printf("button %06x%n", screen.getRGB(20, 10) & 0xffffff);
    System.exit(0);
  }
}
