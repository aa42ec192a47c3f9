// A step of decoding is bound by latency. So from sm_90 on, its kernels are launched while the one before still runs.
// A file defines SM, which is 80 or 90.

#assert SM == 80 || SM == 90

#macro declare_target()
    #if SM == 90
        .version 7.8
        .target sm_90
    #else
        .version 7.0
        .target sm_80
    #end
    .address_size 64
#end

// Before any access to global memory. The next kernel may be launched at once, since it waits in turn.
#macro await_earlier_kernels()
    #if SM == 90
        griddepcontrol.launch_dependents;
        griddepcontrol.wait;
    #end
#end
