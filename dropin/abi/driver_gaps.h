// The documented calls that our libcuda.so.1 lacks, each with the suffix of its twin. Each says so, and fails.
#pragma once

// clang-format off
#define PTXKIT_DRIVER_GAPS(X) \
  X(cuArray3DCreate, none) X(cuArray3DCreate_v2, none) X(cuArray3DGetDescriptor, none) X(cuArray3DGetDescriptor_v2, none) X(cuArrayCreate, none) \
  X(cuArrayCreate_v2, none) X(cuArrayDestroy, none) X(cuArrayGetDescriptor, none) X(cuArrayGetDescriptor_v2, none) \
  X(cuArrayGetMemoryRequirements, none) X(cuArrayGetPlane, none) X(cuArrayGetSparseProperties, none) X(cuCheckpointOperationComplete, none) \
  X(cuCheckpointProcessCheckpoint, none) X(cuCheckpointProcessGetRestoreThreadId, none) X(cuCheckpointProcessGetState, none) \
  X(cuCheckpointProcessLock, none) X(cuCheckpointProcessRestore, none) X(cuCheckpointProcessUnlock, none) \
  X(cuCoredumpDeregisterCompleteCallback, none) X(cuCoredumpDeregisterStartCallback, none) X(cuCoredumpGetAttribute, none) \
  X(cuCoredumpGetAttributeGlobal, none) X(cuCoredumpRegisterCompleteCallback, none) X(cuCoredumpRegisterStartCallback, none) \
  X(cuCoredumpSetAttribute, none) X(cuCoredumpSetAttributeGlobal, none) X(cuCtxAttach, none) X(cuCtxCreate, none) X(cuCtxDestroy, none) \
  X(cuCtxDisablePeerAccess, none) X(cuCtxEnablePeerAccess, none) X(cuCtxFromGreenCtx, none) X(cuCtxGetDevResource, none) X(cuCtxGetExecAffinity, none) \
  X(cuCtxPopCurrent, none) X(cuCtxPushCurrent, none) X(cuCtxRecordEvent, none) X(cuCtxWaitEvent, none) X(cuDestroyExternalMemory, none) \
  X(cuDestroyExternalSemaphore, none) X(cuDevResourceGenerateDesc, none) X(cuDevSmResourceSplit, none) X(cuDevSmResourceSplitByCount, none) \
  X(cuDeviceGetCliqueCount, none) X(cuDeviceGetCliqueInfo, none) X(cuDeviceGetDevResource, none) X(cuDeviceGetExecAffinitySupport, none) \
  X(cuDeviceGetFabricClusterUuid, none) X(cuDeviceGetGraphMemAttribute, none) X(cuDeviceGetHostAtomicCapabilities, none) X(cuDeviceGetLuid, none) \
  X(cuDeviceGetNvSciSyncAttributes, none) X(cuDeviceGetP2PAtomicCapabilities, none) X(cuDeviceGetP2PAttribute, none) X(cuDeviceGetProperties, none) \
  X(cuDeviceGetTexture1DLinearMaxWidth, none) X(cuDeviceGraphMemTrim, none) X(cuDeviceRegisterAsyncNotification, none) \
  X(cuDeviceSetGraphMemAttribute, none) X(cuDeviceTotalMem, none) X(cuDeviceUnregisterAsyncNotification, none) \
  X(cuEGLStreamConsumerAcquireFrame, none) X(cuEGLStreamConsumerConnect, none) X(cuEGLStreamConsumerConnectWithFlags, none) \
  X(cuEGLStreamConsumerDisconnect, none) X(cuEGLStreamConsumerReleaseFrame, none) X(cuEGLStreamProducerConnect, none) \
  X(cuEGLStreamProducerDisconnect, none) X(cuEGLStreamProducerPresentFrame, none) X(cuEGLStreamProducerReturnFrame, none) \
  X(cuEventCreateFromEGLSync, none) X(cuEventDestroy, none) X(cuExternalMemoryGetMappedBuffer, none) X(cuExternalMemoryGetMappedMipmappedArray, none) \
  X(cuFabricCpyBatchAsync, ptsz) X(cuFlushGPUDirectRDMAWrites, none) X(cuFuncGetParamCount, none) \
  X(cuFuncSetSharedSize, none) X(cuGLCtxCreate, none) X(cuGLCtxCreate_v2, none) X(cuGLGetDevices, none) X(cuGLGetDevices_v2, none) X(cuGLInit, none) \
  X(cuGLMapBufferObject, none) X(cuGLMapBufferObjectAsync, none) X(cuGLMapBufferObjectAsync_v2, ptsz) X(cuGLMapBufferObject_v2, ptds) \
  X(cuGLRegisterBufferObject, none) X(cuGLSetBufferObjectMapFlags, none) X(cuGLUnmapBufferObject, none) X(cuGLUnmapBufferObjectAsync, none) \
  X(cuGLUnregisterBufferObject, none) X(cuGraphAddBatchMemOpNode, none) X(cuGraphAddExternalSemaphoresSignalNode, none) \
  X(cuGraphAddExternalSemaphoresWaitNode, none) X(cuGraphAddMemAllocNode, none) X(cuGraphAddMemFreeNode, none) X(cuGraphAddNode, none) \
  X(cuGraphAddNode_v2, none) X(cuGraphAddNode_v3, none) X(cuGraphBatchMemOpNodeGetParams, none) X(cuGraphBatchMemOpNodeSetParams, none) \
  X(cuGraphChildGraphNodeGetGraph, none) X(cuGraphConditionalHandleCreate, none) X(cuGraphDebugDotPrint, none) X(cuGraphDestroyNode, none) \
  X(cuGraphEventRecordNodeGetEvent, none) X(cuGraphEventRecordNodeSetEvent, none) X(cuGraphEventWaitNodeGetEvent, none) \
  X(cuGraphEventWaitNodeSetEvent, none) X(cuGraphExecBatchMemOpNodeSetParams, none) X(cuGraphExecChildGraphNodeSetParams, none) \
  X(cuGraphExecEventRecordNodeSetEvent, none) X(cuGraphExecEventWaitNodeSetEvent, none) X(cuGraphExecExternalSemaphoresSignalNodeSetParams, none) \
  X(cuGraphExecExternalSemaphoresWaitNodeSetParams, none) X(cuGraphExecGetId, none) X(cuGraphExecNodeSetParams, none) \
  X(cuGraphExternalSemaphoresSignalNodeGetParams, none) X(cuGraphExternalSemaphoresSignalNodeSetParams, none) \
  X(cuGraphExternalSemaphoresWaitNodeGetParams, none) X(cuGraphExternalSemaphoresWaitNodeSetParams, none) X(cuGraphGetId, none) \
  X(cuGraphHostNodeGetParams, none) X(cuGraphHostNodeSetParams, none) X(cuGraphKernelNodeCopyAttributes, none) X(cuGraphKernelNodeGetAttribute, none) \
  X(cuGraphKernelNodeGetParams, none) X(cuGraphKernelNodeGetParams_v2, none) X(cuGraphKernelNodeSetAttribute, none) \
  X(cuGraphMemAllocNodeGetParams, none) X(cuGraphMemFreeNodeGetParams, none) X(cuGraphMemcpyNodeGetParams, none) X(cuGraphMemcpyNodeSetParams, none) \
  X(cuGraphMemsetNodeGetParams, none) X(cuGraphMemsetNodeSetParams, none) X(cuGraphNodeFindInClone, none) X(cuGraphNodeGetContainingGraph, none) \
  X(cuGraphNodeGetDependencies, none) X(cuGraphNodeGetDependencies_v2, none) X(cuGraphNodeGetDependentNodes, none) \
  X(cuGraphNodeGetDependentNodes_v2, none) X(cuGraphNodeGetEnabled, none) X(cuGraphNodeGetLocalId, none) X(cuGraphNodeGetParams, none) \
  X(cuGraphNodeGetToolsId, none) X(cuGraphNodeSetEnabled, none) X(cuGraphNodeSetParams, none) X(cuGraphNodeSetParams_v2, none) \
  X(cuGraphRemoveDependencies, none) X(cuGraphRemoveDependencies_v2, none) X(cuGraphicsEGLRegisterImage, none) X(cuGraphicsGLRegisterBuffer, none) \
  X(cuGraphicsGLRegisterImage, none) X(cuGraphicsMapResources, ptsz) X(cuGraphicsResourceGetMappedEglFrame, none) \
  X(cuGraphicsResourceGetMappedMipmappedArray, none) X(cuGraphicsResourceGetMappedPointer, none) X(cuGraphicsResourceGetMappedPointer_v2, none) \
  X(cuGraphicsResourceSetMapFlags, none) X(cuGraphicsResourceSetMapFlags_v2, none) X(cuGraphicsSubResourceGetMappedArray, none) \
  X(cuGraphicsUnmapResources, ptsz) X(cuGraphicsUnregisterResource, none) X(cuGraphicsVDPAURegisterOutputSurface, none) \
  X(cuGraphicsVDPAURegisterVideoSurface, none) X(cuGreenCtxCreate, none) X(cuGreenCtxDestroy, none) X(cuGreenCtxGetDevResource, none) \
  X(cuGreenCtxGetId, none) X(cuGreenCtxRecordEvent, none) X(cuGreenCtxStreamCreate, none) X(cuGreenCtxWaitEvent, none) X(cuImportExternalMemory, none) \
  X(cuImportExternalSemaphore, none) X(cuIpcCloseMemHandle, none) X(cuIpcGetEventHandle, none) X(cuIpcGetMemHandle, none) \
  X(cuIpcOpenEventHandle, none) X(cuIpcOpenMemHandle, none) X(cuIpcOpenMemHandle_v2, none) X(cuKernelGetParamCount, none) X(cuLaunch, none) \
  X(cuLaunchCooperativeKernelMultiDevice, none) X(cuLaunchGrid, none) X(cuLaunchGridAsync, none) X(cuLaunchHostFunc_v2, ptsz) \
  X(cuLibraryGetUnifiedFunction, none) X(cuLinkAddData, none) X(cuLinkAddFile, none) X(cuLinkCreate, none) X(cuLogicalEndpointAddDevice, none) \
  X(cuLogicalEndpointBindAddr, none) X(cuLogicalEndpointBindMem, none) X(cuLogicalEndpointCreate, none) X(cuLogicalEndpointDestroy, none) \
  X(cuLogicalEndpointExport, none) X(cuLogicalEndpointGetLimits, none) X(cuLogicalEndpointIdRelease, none) X(cuLogicalEndpointIdReserve, none) \
  X(cuLogicalEndpointImport, none) X(cuLogicalEndpointQuery, none) X(cuLogicalEndpointUnbind, none) X(cuLogsCurrent, none) X(cuLogsDumpToFile, none) \
  X(cuLogsDumpToMemory, none) X(cuLogsRegisterCallback, none) X(cuLogsUnregisterCallback, none) X(cuMemAddressFree, none) X(cuMemAddressReserve, none) \
  X(cuMemAlloc, none) X(cuMemAllocHost, none) X(cuMemAllocPitch, none) X(cuMemBatchDecompressAsync, ptsz) X(cuMemCreate, none) \
  X(cuMemDiscardAndPrefetchBatchAsync, ptsz) X(cuMemDiscardBatchAsync, ptsz) X(cuMemExportToShareableHandle, none) X(cuMemFree, none) \
  X(cuMemGetAccess, none) X(cuMemGetAddressRange, none) X(cuMemGetAllocationGranularity, none) X(cuMemGetAllocationPropertiesFromHandle, none) \
  X(cuMemGetHandleForAddressRange, none) X(cuMemGetInfo, none) X(cuMemGetLocationInfo, none) X(cuMemHostGetDevicePointer, none) \
  X(cuMemHostRegister, none) X(cuMemImportFromShareableHandle, none) X(cuMemMap, none) X(cuMemMapArrayAsync, ptsz) X(cuMemPoolExportPointer, none) \
  X(cuMemPoolExportToShareableHandle, none) X(cuMemPoolImportFromShareableHandle, none) X(cuMemPoolImportPointer, none) \
  X(cuMemPrefetchBatchAsync, ptsz) X(cuMemRangeGetAttribute, none) X(cuMemRangeGetAttributes, none) X(cuMemRelease, none) \
  X(cuMemRetainAllocationHandle, none) X(cuMemSetAccess, none) X(cuMemSetMemPool, none) X(cuMemUnmap, none) X(cuMemcpy2D, none) \
  X(cuMemcpy2DAsync, none) X(cuMemcpy2DUnaligned, none) X(cuMemcpy3D, none) X(cuMemcpy3DAsync, none) X(cuMemcpy3DBatchAsync, ptsz) \
  X(cuMemcpy3DBatchAsync_v2, ptsz) X(cuMemcpy3DWithAttributesAsync, ptsz) X(cuMemcpyAtoA, none) X(cuMemcpyAtoA_v2, ptds) X(cuMemcpyAtoD, none) \
  X(cuMemcpyAtoD_v2, ptds) X(cuMemcpyAtoH, none) X(cuMemcpyAtoHAsync, none) X(cuMemcpyAtoHAsync_v2, ptsz) X(cuMemcpyAtoH_v2, ptds) \
  X(cuMemcpyBatchAsync, ptsz) X(cuMemcpyBatchAsync_v2, ptsz) X(cuMemcpyDtoA, none) X(cuMemcpyDtoA_v2, ptds) X(cuMemcpyDtoD, none) \
  X(cuMemcpyDtoDAsync, none) X(cuMemcpyDtoH, none) X(cuMemcpyDtoHAsync, none) X(cuMemcpyHtoA, none) X(cuMemcpyHtoAAsync, none) \
  X(cuMemcpyHtoAAsync_v2, ptsz) X(cuMemcpyHtoA_v2, ptds) X(cuMemcpyHtoD, none) X(cuMemcpyHtoDAsync, none) X(cuMemcpyWithAttributesAsync, ptsz) \
  X(cuMemsetD16, none) X(cuMemsetD2D16, none) X(cuMemsetD2D32, none) X(cuMemsetD2D8, none) X(cuMemsetD32, none) X(cuMemsetD8, none) \
  X(cuMipmappedArrayCreate, none) X(cuMipmappedArrayDestroy, none) X(cuMipmappedArrayGetLevel, none) X(cuMipmappedArrayGetMemoryRequirements, none) \
  X(cuMipmappedArrayGetSparseProperties, none) X(cuModuleGetGlobal, none) X(cuModuleGetSurfRef, none) X(cuModuleGetTexRef, none) \
  X(cuMulticastAddDevice, none) X(cuMulticastBindAddr, none) X(cuMulticastBindAddr_v2, none) X(cuMulticastBindMem, none) \
  X(cuMulticastBindMem_v2, none) X(cuMulticastCreate, none) X(cuMulticastGetGranularity, none) X(cuMulticastUnbind, none) X(cuParamSetSize, none) \
  X(cuParamSetTexRef, none) X(cuParamSetf, none) X(cuParamSeti, none) X(cuParamSetv, none) X(cuProfilerInitialize, none) \
  X(cuSignalExternalSemaphoresAsync, ptsz) X(cuStreamBatchMemOp, ptsz) X(cuStreamBatchMemOp_v2, ptsz) X(cuStreamBeginCapture, ptsz) \
  X(cuStreamBeginCaptureToCig, ptsz) X(cuStreamBeginRecaptureToGraph, ptsz) X(cuStreamDestroy, none) X(cuStreamEndCaptureToCig, ptsz) \
  X(cuStreamGetDevResource, ptsz) X(cuStreamWaitValue32, ptsz) X(cuStreamWaitValue32_v2, ptsz) X(cuStreamWaitValue64, ptsz) \
  X(cuStreamWaitValue64_v2, ptsz) X(cuStreamWriteValue32, ptsz) X(cuStreamWriteValue32_v2, ptsz) X(cuStreamWriteValue64, ptsz) \
  X(cuStreamWriteValue64_v2, ptsz) X(cuSurfObjectCreate, none) X(cuSurfObjectDestroy, none) X(cuSurfObjectGetResourceDesc, none) \
  X(cuSurfRefGetArray, none) X(cuSurfRefSetArray, none) X(cuTensorMapEncodeIm2col, none) X(cuTensorMapEncodeIm2colWide, none) \
  X(cuTensorMapSetAllocationClass, none) X(cuTexObjectCreate, none) X(cuTexObjectDestroy, none) X(cuTexObjectGetResourceDesc, none) \
  X(cuTexObjectGetResourceViewDesc, none) X(cuTexObjectGetTextureDesc, none) X(cuTexRefCreate, none) X(cuTexRefDestroy, none) \
  X(cuTexRefGetAddress, none) X(cuTexRefGetAddressMode, none) X(cuTexRefGetAddress_v2, none) X(cuTexRefGetArray, none) X(cuTexRefGetBorderColor, none) \
  X(cuTexRefGetFilterMode, none) X(cuTexRefGetFlags, none) X(cuTexRefGetFormat, none) X(cuTexRefGetMaxAnisotropy, none) \
  X(cuTexRefGetMipmapFilterMode, none) X(cuTexRefGetMipmapLevelBias, none) X(cuTexRefGetMipmapLevelClamp, none) X(cuTexRefGetMipmappedArray, none) \
  X(cuTexRefSetAddress, none) X(cuTexRefSetAddress2D, none) X(cuTexRefSetAddress2D_v2, none) X(cuTexRefSetAddress2D_v3, none) \
  X(cuTexRefSetAddressMode, none) X(cuTexRefSetAddress_v2, none) X(cuTexRefSetArray, none) X(cuTexRefSetBorderColor, none) \
  X(cuTexRefSetFilterMode, none) X(cuTexRefSetFlags, none) X(cuTexRefSetFormat, none) X(cuTexRefSetMaxAnisotropy, none) \
  X(cuTexRefSetMipmapFilterMode, none) X(cuTexRefSetMipmapLevelBias, none) X(cuTexRefSetMipmapLevelClamp, none) X(cuTexRefSetMipmappedArray, none) \
  X(cuVDPAUCtxCreate, none) X(cuVDPAUCtxCreate_v2, none) X(cuVDPAUGetDevice, none) X(cuWGLGetDevice, none) X(cuWaitExternalSemaphoresAsync, ptsz)
// clang-format on
