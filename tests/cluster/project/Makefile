all: in-c in-cxx

in-c: main.c put.o
	$(CC) $(CFLAGS) $^ -o $@

in-cxx: main.cpp put.o
	$(CXX) $(CXXFLAGS) $^ -o $@
