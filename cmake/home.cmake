# libjvm.so and the JDK-shaped home around it.
