# Migration and application stacks: what all functions share.
Transform: AWS::Serverless-2016-10-31

# Filled in by `aws:deploy`, mostly with the foundation's outputs. Exports could not change in use.
Parameters:
  Stage: {Type: String}
  CodeKey: {Type: String}
  DeploymentsBucket: {Type: String}
  SubnetA: {Type: "AWS::EC2::Subnet::Id"}
  SubnetB: {Type: "AWS::EC2::Subnet::Id"}
  SecurityGroup: {Type: "AWS::EC2::SecurityGroup::Id"}
  DatabaseHost: {Type: String}
  DatabaseSecretArn: {Type: String}

Globals:
  Function:
    MemorySize: 512
    VpcConfig:
      SubnetIds: [!Ref SubnetA, !Ref SubnetB]
      SecurityGroupIds: [!Ref SecurityGroup]
    Environment:
      Variables:
        POSTBOX_STAGE: !Ref Stage
        DATABASE_URL: !Sub "postgresql://${DatabaseHost}/postbox?sslmode=require"
        DATABASE_SECRET_ARN: !Ref DatabaseSecretArn
