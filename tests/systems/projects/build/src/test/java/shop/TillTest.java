package shop;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.mockito.Mockito.*;

import org.junit.jupiter.api.Test;

class TillTest {
  @Test
  void multipliesThePriceThatAMockedFinalClassGives() {
    Till.Prices prices = mock();
    when(prices.of("tea")).thenReturn(3);
    assertEquals(12, new Till(prices).total(new Till.Item("tea", 4)));
    System.out.println("tested on " + System.getProperty("java.vm.name"));
  }
}
